def fill(row, form):
    if form:
        copy(source, target, 5)
