KINDS = []


def register(kind):
    KINDS.append(kind)


register("box")
