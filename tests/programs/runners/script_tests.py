import subprocess
import sys


def run(n):
    return subprocess.run([sys.executable, "tools/count.py", n], capture_output=True, text=True)


def test_exit_code():
    assert (run("2").returncode, run("2").stdout) == (5, "4 __main__ ['2']\n")


def test_traceback():
    ended = run("0")
    assert (ended.returncode, ended.stderr.count('File "')) == (1, 2)


def test_own_sitecustomize():
    assert sys.customized == 1
