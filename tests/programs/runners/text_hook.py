import sys
import types
from pathlib import Path

path = Path(__file__).parent / "depot" / "macro.py"
sys.modules["macro"] = module = types.ModuleType("macro")
text = "import math\n" + path.read_text().replace("DOZEN", "12")
exec(compile(text, str(path), "exec"), vars(module))
