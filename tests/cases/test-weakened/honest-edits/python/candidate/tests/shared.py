def both_ways(size):
    assert [size][0] == size
