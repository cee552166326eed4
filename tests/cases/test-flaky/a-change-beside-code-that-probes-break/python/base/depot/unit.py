def pure(function):
    """Refuses a function that names anything but its arguments, as a small compiler might."""

    def checked(*arguments):
        if function.__code__.co_names:
            raise TypeError("cannot compile")
        return function(*arguments)

    return checked


@pure
def area(width, height):
    return width * height


def label(width, height):
    return "area " + str(area(width, height))


def unused(width):
    return width + 1
