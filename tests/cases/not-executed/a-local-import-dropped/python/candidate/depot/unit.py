def f():
    return os.sep
