import sys
import types

sys.modules["depot.labels"] = types.ModuleType("labels")
