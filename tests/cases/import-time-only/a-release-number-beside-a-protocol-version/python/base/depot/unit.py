VERSION = "3.4.0"
MIN_TLS_VERSION = "1.2"


def handshake():
    return {"min": MIN_TLS_VERSION}
