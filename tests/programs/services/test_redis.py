import os
import socket


def test_first_visit():
    with socket.create_connection((os.environ["REDIS_HOST"], int(os.environ["REDIS_PORT"]))) as server:
        server.sendall(b"INCR visits\r\n")
        assert server.recv(16) == b":1\r\n"
