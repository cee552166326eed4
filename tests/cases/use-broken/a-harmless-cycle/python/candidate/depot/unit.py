import depot.user

SIZE = 1
