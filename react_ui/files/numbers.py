"""Numbers as people write them: 1,234.5 and 1.234,5, $3, (40), 12 kg."""

import re
import unicodedata
from typing import Literal, NamedTuple

Mark = Literal[".", ","]

_NO_VALUE = (
    {"", "n/a", "n.a.", "na", "#n/a", "nan", "null", "none", "nil", "missing", "unknown", "tbd"}
    | {"-", "--", "---", "–", "—", "−", "?", ".", "..", "...", "\\n", "k.a."}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
MISSING = frozenset(case(each) for each in _NO_VALUE for case in (str, str.upper, str.title)) | {
    "NaN"
}
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|KRW"
_CURRENCY = rf"[A-Z]{{0,2}}[$¢£Ł¥€₹₩₽₺₪₫฿₱₦]|{_CODES}|kr\.?|Rs\.?|zł|Kč|元|円"
_MEASURE = (
    r"%|°[CF]?|[kcm]?m[23]?|k?m/[hs]|mph|[km]?g|kg/m3|m?l|[KMGT]B|[kMG]?Wh?|ha|ft|mi|lbs?|oz"
    r"|min|ms|h|hrs?|(?:hour|day|week|month|year|unit|acre|mile|pc|pt)s?"
)
_SCALES = {"k": 3, "m": 6, "b": 9, "bn": 9, "thousand": 3, "million": 6, "billion": 9}
_SCALES |= {"万": 4, "亿": 8}
_DRESSED = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    r"(?: ?(?P<scale>(?(before)[kKmMB]|(?!))|bn|thousand|[mb]illion|万|亿))?"
    rf"(?P<minus>-)? ?(?P<after>{_CURRENCY}|{_MEASURE})?(?P<close>\))?"
)
# Neither thousands nor a decimal comma can be behind these, so most files need no more.
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?:[0-9][0-9]?|[0-9]{4,}))?")
# The number that a text starts with, as in "3rd" or "$1,250 (est.)". DuckDB reads this too.
LEADING_NUMBER = (
    r"^[~≈#$€£¥+]?(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)(?:st|nd|rd|th|\.)?"
    r"(?:$|[*†‡%+=(\[]|, \D| [^\d–-])"
)
_ACCOUNTANTS_ZERO = re.compile(rf"(?:{_CURRENCY}) ?-|- ?(?:{_CURRENCY})")
# In a file with no other accent, the byte of £ is often taken for the Polish Ł.
_SYMBOLS = {"Ł": "£", "USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_UNUSUAL = re.compile(r"[^ -~€£¥]")
_SIGNS = str.maketrans("−–’", "--'")


def _digits_pattern(mark: str, groupers: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{groupers}])\d{{3}}(?:\1\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(?:{grouped}{lakhs}|[1-9]\d*|0)?(?:[{mark}]\d*)?")


_WITH_POINT = _digits_pattern(".", ",' ")
_WITH_COMMA = _digits_pattern(",", ".' ")
_FROM_POINT = str.maketrans("", "", ",' ")
_FROM_COMMA = str.maketrans(",", ".", ".' ")


class NumberCell(NamedTuple):
    """A cell's plain value under each decimal mark, or None where that mark makes no sense."""

    with_point: str | None
    with_comma: str | None
    unit: str

    @property
    def mark(self) -> Mark | None:
        """The decimal mark, if this cell alone proves it."""
        return "," if self.with_point is None else "." if self.with_comma is None else None

    def plain(self, comma: bool) -> str:
        return (comma and self.with_comma) or self.with_point or self.with_comma or ""


def stored_number(value: float) -> str:
    """A stored 1.234 must not be open to doubt, as it is when someone has typed it."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def unit_after_number(text: str) -> str:
    """The km of "5 km (3 mi)"."""
    match = re.match(rf"[\d.,]+ ?({_MEASURE})(?= \()", text)
    return match[1].removesuffix("s") if match else ""


def is_missing(text: str) -> bool:
    return text in MISSING


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def read_number(text: str) -> NumberCell | None:
    if not text.isascii() and _UNUSUAL.search(text):
        if re.search(r"\d[²³¹⁰-⁹¼-¾⅐-⅞]", text):  # normalising would make these into digits
            return None
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if not (match := _DRESSED.fullmatch(text)):
        zero = _ACCOUNTANTS_ZERO.fullmatch(text)
        return NumberCell("0", "0", "") if zero else None
    opened, sign, before, inner, digits, exponent, scale, minus, after, closed = match.groups("")
    if bool(opened or inner == "(") != bool(closed) or (before and after) or (scale and exponent):
        return None
    if scale:
        exponent = f"e{_SCALES[scale.lower()]}"
    unit = before or after
    sign = "-" if closed or minus or "-" in (sign, inner) else ""
    point = _WITH_POINT.fullmatch(digits) and sign + digits.translate(_FROM_POINT) + exponent
    comma = _WITH_COMMA.fullmatch(digits) and sign + digits.translate(_FROM_COMMA) + exponent
    return NumberCell(point, comma, _SYMBOLS.get(unit, unit)) if point or comma else None
