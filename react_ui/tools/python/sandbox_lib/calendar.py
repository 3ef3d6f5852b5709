from datetime import date

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
day_name = [date(2001, 1, day).strftime("%A") for day in range(1, 8)]  # it began on a Monday
day_abbr = [name[:3] for name in day_name]
month_name = ["", *(date(2001, month, 1).strftime("%B") for month in range(1, 13))]
month_abbr = [name[:3] for name in month_name]


def isleap(year: int) -> bool:
    return year % 400 == 0 if year % 100 == 0 else year % 4 == 0


def weekday(year: int, month: int, day: int) -> int:
    return date(year, month, day).weekday()


def monthrange(year: int, month: int) -> tuple[int, int]:
    first = date(year, month, 1)
    return first.weekday(), (date(year + month // 12, month % 12 + 1, 1) - first).days
