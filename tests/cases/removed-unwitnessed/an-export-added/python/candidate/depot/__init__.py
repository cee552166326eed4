from .stock import take, total
