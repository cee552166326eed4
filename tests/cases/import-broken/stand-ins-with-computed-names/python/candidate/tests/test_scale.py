import scale_driver

from depot import stock


def test_a_weighed_total():
    scale_driver.read.return_value = [1, 2]
    assert stock.total(scale_driver.read()) == 3
