def _shout(text):
    return f"{text.upper()}!"
