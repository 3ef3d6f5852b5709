"""Finds rows of totals, which would be counted twice if they were taken for data."""

import math
import re
from itertools import accumulate, pairwise

from react_ui.files.tables.grid import Cells, Grid
from react_ui.files.tables.numbers import PLAIN_NUMBER, is_missing, read_number
from react_ui.files.text import quoted

_WORDS = r"(?:grand |sub-?|overall )?total(?:s|e|es)?|sum|summe|gesamt(?:summe)?|totaal|итого"
_CHINESE = "[合总總小共][计計]"
_ONLY_TOTAL = re.compile(rf"\W*(?:{_WORDS}|{_CHINESE})\W*(?:\(.*\))?", re.IGNORECASE)
_WITH_TOTAL = re.compile(rf"\b(?:{_WORDS})\b|{_CHINESE}", re.IGNORECASE)
_STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min|max|平均值?)\W*", re.IGNORECASE)
_LABEL_COLUMNS = 4
_FOOT_ROWS = 6


def drop_totals(grid: Grid) -> None:
    """A label alone is not enough, since Total is also a company and a film's first word."""
    count = len(grid.numbers)
    labels = _labels(grid)
    blank_label = count > 3 and not grid.row(-1)[0] and all(grid.columns[0].values[-20:-1])
    if count < 3 or not (labels or blank_label):
        return
    candidates = sorted({*labels, *[count - 1] * blank_label})
    amounts = [
        _amounts(cells, grid.separator)
        for cells in grid.columns
        if any(cells.number(cells.values[index]) for index in candidates)
    ]
    plain = {index for index, label in labels.items() if _ONLY_TOTAL.fullmatch(label)}
    sums = [_Sums(values, plain) for values in amounts]
    totals: list[int] = []
    kept: list[int] = []
    for index, following in pairwise([*candidates, count]):
        since = totals[-1] + 1 if totals else 0
        agreeing = sum(each.adds_up(index, since, following, totals) for each in sums)
        closing = index in plain and index >= count - _FOOT_ROWS
        if not (agreeing or index in plain):
            continue
        most = agreeing > sum(values[index] is not None for values in amounts) / 2
        bare = _has_no_other_text(grid, index, labels.get(index, ""))
        if index in plain and bare:
            found = agreeing > 0 or (closing and _stands_out(grid, index, amounts))
        else:
            found = most and (bare or closing or agreeing > 1)
        if found:
            totals.append(index)
        elif index in plain and bare:
            kept.append(index)
    if kept:
        grid.notes.append(
            f"Kept {grid.place} {grid.numbers[kept[0]]} as data: it says"
            f" {quoted(labels[kept[0]])} but is not the sum of other rows."
        )
    if totals:
        near = range(max(0, count - _FOOT_ROWS), count)
        totals += [index for index in near if _STATISTIC.fullmatch(_first_text(grid, index))]
    grid.drop(sorted(set(totals)), "totals")


class _Sums:
    def __init__(self, values: list[float | None], labelled: set[int]) -> None:
        self._values = values
        self._before = [0.0, *accumulate(value or 0 for value in values)]
        self._of_data = self._before[-1] - sum(values[index] or 0 for index in labelled)
        self._labelled = labelled
        self._of_totals, self._totals_seen = 0.0, 0

    def adds_up(self, index: int, since: int, following: int, totals: list[int]) -> bool:
        """Whether this row sums the group above or below it, all above it, or the whole table."""
        self._of_totals += sum(self._values[each] or 0 for each in totals[self._totals_seen :])
        self._totals_seen = len(totals)
        if not (value := self._values[index]):
            return False
        sums = [self._of_data] if index in self._labelled else []
        if index in self._labelled and following > index + 2:
            sums.append(self._before[following] - self._before[index + 1])
        if index > 1:
            above = self._before[index]
            sums += [above - self._before[since], above - self._of_totals]
        return any(math.isclose(value, each, rel_tol=1e-3, abs_tol=0.011) for each in sums)


def _labels(grid: Grid) -> dict[int, str]:
    labels: dict[int, str] = {}
    for cells in reversed(grid.columns[:_LABEL_COLUMNS]):
        lowered = "\n".join(cells.distinct).lower()
        if any(part in lowered for part in ("tota", "sum", "gesamt", "итого", "计", "計")):
            found = {text for text in cells.distinct if len(text) < 60 and _WITH_TOTAL.search(text)}
            if found:
                labels |= {index: text for index, text in enumerate(cells.values) if text in found}
    return labels


def _amounts(cells: Cells, separator: str) -> list[float | None]:
    plain = set(filter(PLAIN_NUMBER.fullmatch, cells.distinct))
    numbers = {
        text: number for text in cells.distinct.keys() - plain if (number := cells.number(text))
    }
    marks = {number.mark for number in numbers.values()}
    comma = "," in marks or (separator == ";" and "." not in marks)
    values = dict(zip(plain, map(float, plain), strict=True)) | {
        text: float((comma and number.with_comma) or number.with_point or number.with_comma or 0)
        for text, number in numbers.items()
    }
    return list(map(values.get, cells.values))


def _first_text(grid: Grid, index: int) -> str:
    return next(filter(None, grid.row(index)), "")


def _has_no_other_text(grid: Grid, index: int, label: str) -> bool:
    return all(text == label or is_missing(text) or read_number(text) for text in grid.row(index))


def _stands_out(grid: Grid, index: int, amounts: list[list[float | None]]) -> bool:
    """A total of more rows than are listed: it lacks cells, or exceeds all the rest."""
    if sum(map(bool, grid.row(index))) < sum(map(bool, grid.row(0))):
        return True
    return any(
        2 * (values[index] or 0) > sum(filter(None, values)) > 0 and len(values) > 4
        for values in amounts
    )
