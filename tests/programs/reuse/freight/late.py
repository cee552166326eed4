from . import fees

FEES = [fees.at_load(weight) for weight in (20, 21)]
