"""Dates and clock times as people write them, into one form."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

_MONTH_NAMES = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mars marzo mrz",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre sept",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[^\W\d]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:T|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<either>\d\d?)(?P<by>[-/.])(?P<other>\d\d?)(?P=by)" + _YEAR,
        rf"{_DAY}(?:[-/ ]|\. | of | de )?{_MONTH}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_MONTH}[- ]{_DAY}(?:, ?|[- ])(?P<year>\d{{4}})",
    )
]
_CLOCK = re.compile(r"(-?\d+)((?::[0-5]\d){1,2}(?:\.\d+)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?", re.I)


class Moment(NamedTuple):
    """A cell's value under each order of day and month, or None where there is no such date."""

    day_first: datetime | None
    month_first: datetime | None
    offset: timedelta | None  # from UTC


def read_date(text: str) -> Moment | None:
    for form in _FORMS:
        if match := form.fullmatch(text):
            break
    else:
        return None
    parts = match.groupdict("")
    if "either" in parts:
        dotted = parts["by"] == "."  # no country writes month.day.year
        if dotted and len(parts["year"]) == 2 and len(text) < 8:  # a version, such as 1.2.10
            return None
        day_first = _moment(parts, parts["either"], parts["other"])
        month_first = None if dotted else _moment(parts, parts["other"], parts["either"])
    else:
        day_first = month_first = _moment(parts, parts["day"], parts["month"])
    return (
        Moment(day_first, month_first, _offset(parts["zone"])) if day_first or month_first else None
    )


def read_clock(text: str) -> str | None:
    """A time or a duration, with 1:15 PM as 13:15."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, rest, half = match.groups("")
    return f"{int(hour) % 12 + 12 * (half in 'pP')}{rest or ':00'}" if half else text


def clock_seconds(text: str) -> float | None:
    """5:36 is taken for minutes and seconds."""
    if not (clock := read_clock(text)):
        return None
    size = sum(abs(float(part)) * 60**power for power, part in enumerate(clock.split(":")[::-1]))
    return -size if clock[0] == "-" else size


def write_clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    ending = f"{rest:06.3f}".rstrip("0").removesuffix(".")
    return f"{'-' * (seconds < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{ending}"


def from_integer(number: int) -> str | None:
    """The date that a spreadsheet stores as 45322, a program as 20240131, or pandas in ms."""
    if 1e11 < number < 1e13 and number % 86_400_000 == 0:
        return (date(1970, 1, 1) + timedelta(milliseconds=number)).isoformat()
    if 10_000 < number < 70_000:
        return (date(1899, 12, 30) + timedelta(number)).isoformat()
    with suppress(ValueError):
        return date.fromisoformat(str(number)).isoformat() if 1e7 < number < 3e7 else None
    return None


def _moment(parts: dict[str, str], day: str, month: str) -> datetime | None:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 50 else 1900
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    number = int(month) if month.isdecimal() else MONTHS.get(month.lower(), 0)
    with suppress(ValueError, OverflowError):
        minute = datetime(year, number, int(day), hour, int(parts["minute"] or 0))
        return minute + timedelta(seconds=float(parts["second"])) if parts["second"] else minute
    return None


def _offset(zone: str) -> timedelta | None:
    if not zone:
        return None
    if zone[0] not in "+-":
        return timedelta()
    size = timedelta(hours=int(zone[1:3]), minutes=int(zone[3:].lstrip(":") or 0))
    return -size if zone[0] == "-" else size
