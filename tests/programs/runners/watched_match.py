def route(n):
    match n:
        case int() if n + n < 3:
            return n + n
        case _:
            return None
