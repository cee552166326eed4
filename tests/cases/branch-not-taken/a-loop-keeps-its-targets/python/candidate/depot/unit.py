def show(rows):
    for row in sorted(rows):
        print(row)
