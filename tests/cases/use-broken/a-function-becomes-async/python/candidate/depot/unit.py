async def record(log):
    log.append(1)


async def is_open():
    return True


class Scale:
    async def read(self):
        return 2

    def twice(self):
        return self.read() * 2


def close(log):
    record(log)
    if is_open():
        return 1


def weigh(scale):
    return scale.read()
