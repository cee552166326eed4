def name(count): return "bin"
def fee(days): return 0 if days > 30 else 1
