"""The numbers in a text as a reader takes them: 9:45, 3/4 and $1.5M are one number each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from string import ascii_lowercase, ascii_uppercase

from react_ui.tools.maths.numerals import Numeral, find_numbers

_POWERS = {"k": 3, "m": 6, "b": 9, "bn": 9}
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)  # str.lower may change the length
_COMPOUND = re.compile(
    r"""
      (?<![\d:.]) (?P<hours>\d{1,2}) : (?P<minutes>[0-5]\d) (?: : (?P<seconds>[0-5]\d) )? (?!\d)
        (?i: \ ? (?P<half>[ap]) (?: m\b | \.m\b ) )?
    | (?<![\w/.,-]) (?P<above>\d{1,9}) / (?P<below>[1-9]\d{0,8}) (?! [/.,]?\d )
    | (?<![\w.,]) (?P<minus>[-−][$€£¥]?)?
      (?: (?P<dotted> [1-9]\d{0,2} (?:\.\d{3}){2,9} ) (?! [.,]?\d )
      | (?P<money>(?<=[$€£¥]))? (?P<short>\d{1,3}(?:\.\d{1,9})?)
        (?P<suffix> [kKMB] | bn | (?(money)m|(?!)) ) \b )
    """,
    re.VERBOSE | re.ASCII,
)
_ONE_DOTTED_GROUP = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class Clock(Numeral):
    """Its readings are seconds after midnight, so it can only equal another Clock."""


@dataclass(frozen=True)
class Ratio(Numeral):
    """3/4 may be three quarters, or two numbers."""

    parts: tuple[Numeral, Numeral]


def figures_in(text: str, prose: bool = False) -> list[Numeral]:
    compounds = list(map(_compound, _COMPOUND.finditer(text)))
    rest = _COMPOUND.sub(lambda match: "\0" * len(match[0]), text).translate(_LOWER_CASE)
    return sorted([*compounds, *_simple(rest, prose)], key=lambda number: number.start)


def _simple(text: str, prose: bool) -> Iterator[Numeral]:
    for number in find_numbers(text, prose):
        shown = text[number.start : number.end]
        if shown[-1].isalpha() and not shown.endswith("percent"):  # 391 million is not 391
            yield replace(number, readings=number.readings[::2])
        elif prose and _ONE_DOTTED_GROUP.fullmatch(shown):  # in much of Europe, 1.500 is 1500
            yield replace(number, readings=(*number.readings, Decimal(shown.replace(".", ""))))
        else:
            yield number


def _compound(match: re.Match[str]) -> Numeral:
    if match["hours"]:
        past = 60 * int(match["minutes"]) + int(match["seconds"] or 0)
        return Clock(*match.span(), tuple(Decimal(3600 * hour + past) for hour in _hours(match)))
    if match["above"]:
        above, below = (
            Numeral(*match.span(part), (Decimal(match[part]),)) for part in ("above", "below")
        )
        share = round(above.readings[0] / below.readings[0], 4)
        return Ratio(*match.span(), (share,), (above, below))
    sign = "-" if match["minus"] else ""
    if match["dotted"]:
        return Numeral(*match.span(), (Decimal(sign + match["dotted"].replace(".", "")),))
    power = _POWERS[match["suffix"].lower()]
    return Numeral(*match.span(), (Decimal(f"{sign}{match['short']}e{power}"),))


def _hours(match: re.Match[str]) -> list[int]:
    """9:45 may be in the morning or the evening, but 09:45 and 9:45 pm may not."""
    hour = int(match["hours"])
    if match["half"]:
        return [hour % 12 + (12 if match["half"] in "pP" else 0)]
    return [hour] if match["hours"][0] == "0" or hour > 12 else [hour % 12, hour % 12 + 12]
