import os
import socket

import pytest


def test_the_forwarded_port_answers():
    with socket.create_connection(("localhost", int(os.environ["OPEN_PORT"]))) as server:
        assert server.recv(16) == b"hello"


def test_the_other_port_is_closed():
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(os.environ["CLOSED_PORT"])))
