from .cases import Unit
