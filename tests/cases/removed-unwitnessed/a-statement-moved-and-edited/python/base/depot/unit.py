def f(text):
    if "!" in text:
        text = text.replace("!", ".")
    text += " "
    return text
