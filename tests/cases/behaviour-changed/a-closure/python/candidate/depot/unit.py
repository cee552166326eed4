def limiter(most):
    def allows(count):
        return count <= most

    return allows
