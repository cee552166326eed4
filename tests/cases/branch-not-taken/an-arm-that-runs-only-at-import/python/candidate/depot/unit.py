def word(count):
    return "some" if count < 2 else "many"


word(1)
