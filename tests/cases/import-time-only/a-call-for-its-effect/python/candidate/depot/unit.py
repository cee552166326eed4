import socket

socket.setdefaulttimeout(1)
