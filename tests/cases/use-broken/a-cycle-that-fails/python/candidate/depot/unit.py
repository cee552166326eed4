import depot.user


class Store:
    pass
