"""Finds the numbers in a text, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8}
_PATTERN = rf"""
    (?P<minus> (?<![0-9A-Za-z)\]%]) [-−] [$€£¥]? )?
    (?: (?<![A-Za-z_\d]) | (?<=\dx) )   # not the end of a name, as in log10; 3x12 is a product
    (?P<digits>
        (?<!\d,) \d{{1,3}} (?:[,\u00a0\u202f]\d{{3}}){{1,99}} (?!,?\d) (?:\.\d+)?
      | DECIMAL_COMMA
      | \d+ (?:\.\d+)?
      | (?<![\w.]) \.\d+
    )
    (?P<exponent> [eE][-+]?\d{{1,3}} (?!\d) )?
    (?: \ ? (?P<percent> % | percent\b ) | \ ? (?P<scale> {"|".join(_SCALES)} ) )?
"""
# In code "3,5" is two numbers, and in a sentence it is three and a half.
_IN_CODE = re.compile(_PATTERN.replace("DECIMAL_COMMA", "(?!)"), re.VERBOSE)
_IN_PROSE = re.compile(
    _PATTERN.replace(
        "DECIMAL_COMMA", r"(?P<comma> (?<!\d,) \d+ (?:\.\d{3}){0,9} ,\d{1,2} (?!,?\d) )"
    ),
    re.VERBOSE,
)


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    readings: tuple[Decimal, ...]  # "15%" may stand for 0.15 or for 15


def find_numbers(text: str, prose: bool = False) -> Iterator[Numeral]:
    for match in (_IN_PROSE if prose else _IN_CODE).finditer(text):
        digits = match["digits"]
        if prose and match["comma"]:
            digits = digits.replace(".", "").replace(",", ".")
        plain = Decimal(re.sub(r"[^\d.]", "", digits) + (match["exponent"] or ""))
        _, figures, exponent = plain.as_tuple()
        shifts = [-2, 0] if match["percent"] else [0]
        if match["scale"]:
            shifts = [_SCALES[match["scale"]], 0]
        signs = [1] if match["minus"] else [0]
        if match["minus"] and re.search(
            r"[\d)] $", text[max(match.start() - 2, 0) : match.start()]
        ):
            signs = [1, 0]  # "12 -5" is a subtraction, or two cells of a row
        readings = (
            Decimal((sign, figures, int(exponent) + shift)) for sign in signs for shift in shifts
        )
        yield Numeral(match.start(), match.end(), tuple(readings))


def rounding_to(reading: Decimal) -> tuple[Decimal, Decimal]:
    """The least and the most that it could stand for, given how many places it shows."""
    slack = Decimal((0, (5,), int(reading.as_tuple().exponent) - 1))
    return _EXACT.subtract(reading, slack), _EXACT.add(reading, slack)
