import asyncio


async def pause():
    await asyncio.sleep(0)


def start():
    return asyncio.ensure_future(pause())
