def _shout(text):
    return text.upper() + "!"
