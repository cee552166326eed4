def save(path, count):
    with open(path, "w") as file:
        file.write(f"total={count}")
