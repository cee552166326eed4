"""Writes a wheel of the package `money`. Arguments: a folder, the version, and the module's text."""

import sys
import zipfile

folder, version, module = sys.argv[1:]
about = f"money-{version}.dist-info"
files = {
    "money.py": module,
    f"{about}/METADATA": f"Metadata-Version: 2.1\nName: money\nVersion: {version}\n",
    f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{about}/RECORD": "",
}
with zipfile.ZipFile(f"{folder}/money-{version}-py3-none-any.whl", "w") as wheel:
    for path, text in files.items():
        wheel.writestr(path, text)
