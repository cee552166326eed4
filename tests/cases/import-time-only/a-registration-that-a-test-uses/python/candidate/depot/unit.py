KINDS = []


def register(kind):
    KINDS.append(kind)


register("bag")
register("box")
