import sys
import types

sys.modules["scanner"] = types.SimpleNamespace(read=lambda: "A7")
