def name(count): return "bin" * count
def fee(days): return 0 if days > 31 else 1
