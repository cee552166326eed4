from depot import first

SIZE = 1
