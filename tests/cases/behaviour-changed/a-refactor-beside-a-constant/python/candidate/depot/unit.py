FREE_FROM = 6


class Cart:
    def name(self, owner):
        return f"{owner}'s"

    def is_free(self, amount):
        return amount >= FREE_FROM
