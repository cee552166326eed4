import scanner


def shelf():
    return scanner.read()[0]
