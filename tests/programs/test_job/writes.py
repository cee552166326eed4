from pathlib import Path


def test_writes():
    Path("shots/source.txt").write_text(Path("depot/stock.py").read_text())
    Path("shots/link.txt").symlink_to("source.txt")
    Path("other.txt").write_text("not asked for")
    assert Path("shots/link.txt").exists()
