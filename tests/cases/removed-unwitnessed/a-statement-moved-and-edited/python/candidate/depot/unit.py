def f(text):
    text += " "
    text = text.replace("!", ".").lower()
    return text
