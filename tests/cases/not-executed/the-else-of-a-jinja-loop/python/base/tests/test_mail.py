from jinja2 import Environment, FileSystemLoader


def test_order():
    mail = Environment(loader=FileSystemLoader("depot/templates")).get_template("order.txt")
    assert mail.render(name="Customer", items=["nails"]).endswith("\n- nails\n")
