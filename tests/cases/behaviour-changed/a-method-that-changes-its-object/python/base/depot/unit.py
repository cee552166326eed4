class Account:
    def __init__(self):
        self.points = 0

    def deposit(self, amount, note, channel):
        self.points += 1 + (amount >= 10) + (amount >= 100) + (amount >= 500)
