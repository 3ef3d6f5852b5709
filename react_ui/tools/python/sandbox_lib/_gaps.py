"""What the rewritten code calls. Here the model's own variables cannot hide a built-in name."""

import datetime as dates
from typing import Any

datetime, iterator, lazy_map, lazy_filter, text = dates.datetime, iter, map, filter, str
_TYPES = {"str": str, "list": list, "tuple": tuple, "dict": dict, "set": set}


def method(owner: Any, name: str, kinds: list[str], call: Any) -> Any:
    """`owner.name` as a value. `kinds` are the types with such a method, which `call` calls."""
    try:
        return getattr(owner, name)
    except AttributeError:
        for kind in kinds:
            if owner is _TYPES[kind]:
                return call
            if isinstance(owner, _TYPES[kind]):
                return lambda *values, **named: call(owner, *values, **named)
        raise


def until(is_enough: Any, items: Any, values_for: Any) -> list[Any]:
    """A generator's values as far as the first that is enough, and no further."""
    values: list[Any] = []
    for item in items:
        values += values_for(item)
        if values and is_enough(values[-1]):
            break
    return values[-1:]


def strptime(written: str, form: str) -> Any:
    """The sandbox's own would read 1/2/24 with %Y as the year 24."""
    moment = datetime.strptime(written, form)
    if "%Y" in form and f"{moment.year:04}" not in written:
        raise ValueError(f"time data {written!r} does not match format {form!r}")
    return moment
