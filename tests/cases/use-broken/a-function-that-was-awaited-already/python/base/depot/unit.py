import asyncio


def pause():
    return asyncio.sleep(0)


def start():
    return asyncio.ensure_future(pause())
