def fill(row, form):
    if form:
        print("filled", end="")
