import os, socket
server = socket.create_server(('127.0.0.1', 5432))
if not os.fork():
    server.accept()[0].sendall(b'ready')
