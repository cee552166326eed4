import multiprocessing


def spread(
    first,
    second,
):
    total = (
        first
        + second
    )  # fmt: skip
    if total > 9: total -= 1  # noqa: E701  # fmt: skip
    return total


def half(count):
    try:
        return count // 2
    except AttributeError: return 1  # noqa: E701  # fmt: skip
    except TypeError:
        return 0


def double(count):
    return count * 2


def in_a_fork(count):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        (result,) = pool.map(double, [count])
        pool.close()
        pool.join()
    return result
