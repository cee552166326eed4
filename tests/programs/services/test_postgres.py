import psycopg

from depot import stock


def test_total_of_rows():
    """It fails if an earlier run has made the table on the same server."""
    with psycopg.connect("postgresql://shop:secret@localhost/orders") as connection:
        connection.execute("CREATE TABLE counts AS SELECT generate_series(1, 3) AS count")
        assert stock.total(count for (count,) in connection.execute("SELECT count FROM counts")) == 6
