__version__ = "1.1"
VERSION_LIMIT = 1
