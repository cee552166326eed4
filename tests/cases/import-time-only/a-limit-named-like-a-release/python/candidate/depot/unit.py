__version__ = "1.0"
VERSION_LIMIT = 2
