FREE_FROM = 50


class Cart:
    def name(self, owner):
        return owner + "'s"

    def is_free(self, amount):
        return amount >= FREE_FROM
