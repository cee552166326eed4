from depot.unit import read

seen = []


def test_reads():
    seen.append(read()["crate"])


def test_what_the_other_read():
    assert seen == [24]
