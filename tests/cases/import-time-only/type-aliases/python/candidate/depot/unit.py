import typing as t
Number = t.Union[int, float]
T = t.TypeVar("T")
Text: t.TypeAlias = str


def f(x: "Number"):
    return x
