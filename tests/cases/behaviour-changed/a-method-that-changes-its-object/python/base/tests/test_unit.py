from depot.unit import Account


def test_deposit():
    account = Account()
    account.deposit(50, "rent", "web")
    assert account.points == 2
