from ..stock import restock
