"""Whether a reply, or a tool call, is the one that a case asks for."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from pydantic import JsonValue

from react_ui.tools.maths.numerals import find_numbers

_TOLERANCE = Decimal("0.006")
# Chinese, Japanese and Thai put no spaces between words, and Korean none before a particle.
_LETTER = r"[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_IGNORED_IN_ARGUMENTS = re.compile(r"[ ,./\-_*^]")  # as the Berkeley leaderboard's checker does


def has_number(reply: str, wanted: float, anywhere: bool) -> bool:
    numbers = list(find_numbers(reply, prose=True))
    return any(
        abs(reading - Decimal(str(wanted))) <= _TOLERANCE
        for number in (numbers if anywhere else numbers[-1:])
        for reading in number.readings
    )


def has_words(reply: str, wanted: str) -> bool:
    """As whole words, and as a whole number: "4" is not in "4.5", "1,4" or "-4"."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, wanted) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, wanted[-1:]) else ""
    if wanted[:1].isdigit():
        before += r"(?<!\d[.,:])(?<!^[-−.])(?<!\s[-−.])"
    if wanted[-1:].isdigit():
        after += r"(?![,:]\d|\.0*[1-9])"
    return bool(re.search(before + re.escape(wanted) + after, reply, re.IGNORECASE))


def has_pattern(reply: str, pattern: str, today: date) -> bool:
    pattern = pattern.replace("{year}", str(today.year)).replace("{month}", f"{today:%B}")
    return bool(re.search(pattern, reply, re.IGNORECASE))


def arguments_allowed(given: Mapping[str, JsonValue], allowed: Mapping[str, JsonValue]) -> bool:
    """`allowed` lists each argument's right values. An empty string means it may be left out."""
    return given.keys() <= allowed.keys() and all(
        any(_same(given[name], value) for value in _listed(values))
        if name in given
        else "" in _listed(values)
        for name, values in allowed.items()
    )


def _listed(values: JsonValue) -> Sequence[JsonValue]:
    return values if isinstance(values, list) else [values]


def _same(given: JsonValue, right: JsonValue) -> bool:
    if isinstance(given, dict) and isinstance(right, dict):
        return arguments_allowed(given, right)
    if isinstance(given, list) and isinstance(right, list):
        return len(given) == len(right) and all(map(_same, given, right))
    if isinstance(given, str) and isinstance(right, str):
        return len({_IGNORED_IN_ARGUMENTS.sub("", each).lower() for each in (given, right)}) == 1
    return given == right and isinstance(given, bool) == isinstance(right, bool)
