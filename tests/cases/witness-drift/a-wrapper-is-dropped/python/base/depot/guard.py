def in_stock(action):
    def checked(count):
        return action(max(count, 0))

    return checked
