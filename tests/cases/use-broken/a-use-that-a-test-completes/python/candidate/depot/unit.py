def rounded(count):
    return math.ceil(count)
