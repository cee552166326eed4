def level():
    return 3


async def report():
    return await level()
