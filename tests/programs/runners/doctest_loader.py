import doctest


def load_tests(loader, tests, pattern):
    return doctest.DocTestSuite("depot.pallet")
