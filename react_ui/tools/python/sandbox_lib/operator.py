from typing import Any


def add(a: Any, b: Any) -> Any:
    return a + b


def sub(a: Any, b: Any) -> Any:
    return a - b


def mul(a: Any, b: Any) -> Any:
    return a * b


def truediv(a: Any, b: Any) -> Any:
    return a / b


def itemgetter(*keys: Any) -> Any:
    return lambda row: row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)
