import sqlite3
from pathlib import Path

FILE = Path(__file__).with_name("schema.sql")


def read(column):
    database = sqlite3.connect(":memory:")
    database.executescript(FILE.read_text())
    return database.execute(f"SELECT {column} FROM crate").fetchall()
