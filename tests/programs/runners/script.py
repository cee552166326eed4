import sys


def main(n):
    print(n + n, __name__, sys.argv[1:])
    return 10 // n


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
