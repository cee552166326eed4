def word(count):
    return "few" if count < 2 else "many"


word(1)
