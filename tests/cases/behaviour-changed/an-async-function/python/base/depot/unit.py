import asyncio


async def price(count):
    await asyncio.sleep(0)
    return count * 2


def run(count):
    return asyncio.run(price(count))
