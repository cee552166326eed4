from .stock import total
