"""Finds rows that are worked out from others, which would be counted twice if taken for data.

A formula settles it. Otherwise a row's numbers must follow from the other rows, and points are
given for how unlikely that is by chance, and for the row's place, shape and label.
"""

import math
import re
import statistics
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, filterfalse, pairwise

from react_ui.files.content import Verdict
from react_ui.files.dates import clock_seconds
from react_ui.files.numbers import PLAIN_NUMBER
from react_ui.files.tables.grid import SECTION, Cells, Grid
from react_ui.files.tables.kinds import HEAD_ROWS, SAMPLE_ROWS, is_value, kind_of, value_columns

Amounts = list[float | None]
Span = Sequence[int]

_DOUBTFUL, _LEFT_OUT, _SURE = 2, 3, 4  # in points
_CLOSING_ROWS = 8
_MAX_LEVELS = 3
_EFFORT = 20  # how often the search for subtotals may go through a table
_ROWS_SEARCHED_IN_FULL = 50_000  # in a longer table, only a row that stands out is tested
# These words never decide alone, and a row in any other language is found without them.
_TOTAL = r"(?:sub-?)?tota+l(?:s|e|es|t)?|\w*gesamt\w*|\w*summe|^sum+a?|итого|\w*[合总總小][计計]"
_STATISTIC = r"average|avg|mean|median|count|m(?:in|ax)(?:imum)?|durchschnitt|moyenne|平均\w*"
_WORD = re.compile(rf"\b(?:({_TOTAL})|{_STATISTIC})\b", re.IGNORECASE)
_REASON = "a total or summary"


def judge_totals(grid: Grid) -> None:
    grid.judge(_Search(grid).verdicts() if len(grid) > 1 else {})


class _Search:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.count = grid, len(grid)
        kinds = value_columns(grid.rows(0, HEAD_ROWS))
        self.numeric = [c for at, c in enumerate(grid.columns) if kinds.get(at) == "number"]
        self.labels = [c for c in grid.columns if c not in self.numeric and c.position != SECTION]
        self.is_long = self.count > _ROWS_SEARCHED_IN_FULL
        self.gaps = grid.gaps()
        self.words = self._word_points()
        self.points: dict[int, int] = {}
        self.amounts: list[Amounts] = []
        self.summed = -1  # the last row that a total has counted, and so shown to be data

    def verdicts(self) -> dict[int, Verdict]:
        self._by_formula()
        if self.is_long:  # only the columns that a possible total has a number in are read
            suspects = [*self.words, *[self.count - 1] * self._end_stands_out()]
            self.numeric = [c for c in self.numeric if any(is_value(c.values[i]) for i in suspects)]
        if self.numeric:
            self.amounts = [_amounts(cells, self.grid.sheet.separator) for cells in self.numeric]
            self._nested()
            self._subtotals()
            self._closing()
            self._breakdown()
            self._opening()
            self._unexplained()
        verdicts = {
            index: Verdict(_REASON, points >= _LEFT_OUT, doubtful=points < _SURE)
            for index, points in sorted(self.points.items())
            if points >= _DOUBTFUL
        }
        if 0 not in verdicts and self._opens_with_full_marks():
            verdicts[0] = Verdict("the highest possible values", left_out=False, doubtful=True)
        return verdicts

    def _by_formula(self) -> None:
        positions = {cells.position for cells in self.grid.columns}
        found = [
            (index, position, source)
            for (number, position), source in self.grid.sheet.summaries.items()
            if position in positions and (index := self.grid.index(number)) is not None
            if source is None or self.grid.numbers[0] <= source <= self.grid.numbers[-1]
        ]
        uses = Counter(position for _, position, _ in found)
        for index, position, source in found:
            if uses[position] <= 0.7 * self.count:  # or it is how the column is made
                span = range(bisect_right(self.grid.numbers, source or 0))
                self._award(index, _DOUBTFUL if self._is_record(index) else _SURE, span)

    def _nested(self) -> None:
        """Groups that each start or end with their total, as in a pivot table."""
        if self.is_long:
            return
        rows = self._data()
        for values in self.amounts:
            for levels in range(_MAX_LEVELS, 0, -1):
                groups = _nest(values, rows, levels) or {}
                scores = [self._arithmetic(index, span) for index, span in groups.items()]
                if len(groups) > 1 and None not in scores:
                    evidence = sum(
                        max(0, (score or 0) + (len(span) > 1) + self._appearance(index, span))
                        for score, (index, span) in zip(scores, groups.items(), strict=True)
                    )
                    for index, span in groups.items():
                        self._award(index, evidence, span)
                    return

    def _subtotals(self) -> None:
        """Rows that add up the group above or below them."""
        marked = set(self.words)
        if not self.is_long:
            sparse = [cells.values for cells in self.labels if "" in cells.distinct]
            marked |= {i for v in sparse for i in range(1, self.count) if v[i - 1] and not v[i]}
            marked.update(*map(_running_totals, self.amounts))
        candidates = sorted(each for each in marked if self.points.get(each, 0) < _LEFT_OUT)
        start, tried, left_out = 0, 0, self._left_out()
        for index, following in pairwise([*candidates, self.count]):
            gap = self.gaps[at - 1] if (at := bisect_left(self.gaps, index)) else 0
            spans = {range(start, index), range(max(start, gap), index)}
            spans |= {range(index + 1, following)} if index in self.words else set()
            for span in spans:
                tried += len(span)
                if tried > _EFFORT * self.count and len(span) > SAMPLE_ROWS:
                    continue
                span_rows = list(filterfalse(left_out.__contains__, span))
                if (score := self._arithmetic(index, span_rows)) is not None:
                    signs = (index == self.count - 1) + self._appearance(index, span_rows)
                    # In the middle of a table, a row that looks like data needs sure arithmetic.
                    score = score + signs if signs or score >= _SURE else min(score, _DOUBTFUL)
                    self._award(index, score, span_rows)
            if self.points.get(index, 0) >= _LEFT_OUT:
                start = index + 1

    def _closing(self) -> None:
        """The longest run of last rows in which each is a statistic of the rows before the run."""
        rows = self._data()
        for size in range(min(_CLOSING_ROWS, len(rows) - 1), 0, -1):
            data, run = rows[:-size], rows[-size:]
            costly = self.is_long and size > 1 and run[0] not in self.words
            if costly or run[0] <= self.summed:
                continue
            below_total = run[0] - 1 > data[-1] <= self.summed
            scores = []
            for index in run:
                ranks = below_total or (size > 1 and index in self.words)  # alone, Max is a pupil
                score = self._arithmetic(index, data, mean=True, ranks=ranks)
                if score is None:
                    break
                scores.append(score + 1 + below_total + self._appearance(index, data))
            if len(scores) == size and (size == 1 or scores[0] >= _SURE - 2 * below_total):
                for index, score in zip(run, accumulate(scores, max), strict=True):
                    self._award(index, score, data)
                return

    def _breakdown(self) -> None:
        """The same total again below a gap, split another way, as by region."""
        start, rows = max(self.gaps, default=0), self._data()
        data, run = rows[: bisect_left(rows, start)], rows[bisect_left(rows, start) :]
        sums = [
            (sum(values[i] or 0 for i in data), sum(values[i] or 0 for i in run))
            for values in (self.amounts if 1 < len(run) < len(data) else ())
        ]
        if any(own for _, own in sums) and all(_same(*each) for each in sums if each[1]):
            odd = all(self._is_odd(index, data) for index in run)
            for index in run:
                self._award(index, _LEFT_OUT if odd else _DOUBTFUL)

    def _opening(self) -> None:
        first, *data = self._data() or [0]
        if first not in self.words and first <= self.summed:
            return
        if (score := self._arithmetic(first, data, mean=first in self.words)) is not None:
            self._award(first, score + 1 + self._appearance(first, data[:SAMPLE_ROWS]))

    def _unexplained(self) -> None:
        """A row that looks like a total but does not add up may be a stale one, or may be data."""
        unexplained = self.words.keys() - self._left_out()
        if len(unexplained) > max(3, len(self.words) / 2):  # so the others add up by chance
            self.points |= dict.fromkeys(self.words.keys() - unexplained, _DOUBTFUL)
        for index in unexplained:
            near = [each for each in range(max(0, index - 3), index) if each not in self.words]
            odd = self._is_odd(index, near)
            bare = sum(bool(cells.values[index]) for cells in self.labels) < 2
            if odd or (bare and self.words[index] == _SURE):
                last = index == self.count - 1 > 2
                largest = last and any(
                    v[-1] == max(filter(None, v), default=0) for v in self.amounts
                )
                self._award(index, _LEFT_OUT if odd and largest else _DOUBTFUL)

    def _opens_with_full_marks(self) -> bool:
        """Round numbers that no other row beats, in a table that is not ranked."""
        columns = [[value for value in values if value is not None] for values in self.amounts]
        return (
            len(columns) > 1
            and all(values[0] for values in self.amounts)
            and all(first % 5 == 0 and first >= max(rest or [math.inf]) for first, *rest in columns)
            and not any(rest == sorted(rest, reverse=True) for _, *rest in columns)
        )

    def _arithmetic(
        self, index: int, span: Span, mean: bool = False, ranks: bool = False
    ) -> int | None:
        """Points for this row following from those, or None if it does not."""
        labelled = index in self.words
        agreeing, disagreeing = [], 0
        for values in self.amounts:
            if value := values[index]:
                parts = [part for part in map(values.__getitem__, span) if part is not None]
                points = _agreement(value, parts, mean, ranks, labelled)
                if points is not None:
                    agreeing.append(points)
                else:
                    disagreeing += set(parts) != {value}
        allowed = math.inf if labelled else len(agreeing) - (not self._is_odd(index, span))
        if not agreeing or disagreeing > allowed:
            return None
        return max(agreeing) + min(
            2, sum(points >= (not labelled) for points in sorted(agreeing)[:-1])
        )

    def _appearance(self, index: int, span: Span) -> int:
        unnamed = bool(self.labels) and not any(cells.values[index] for cells in self.labels)
        odd = self._is_odd(index, span) * (2 if unnamed or index in self.words else 1)
        return self.words.get(index, 0) + odd - 2 * self._is_record(index)

    def _is_odd(self, index: int, span: Span) -> bool:
        """It lacks a label that those rows all have, has a word for a value, or stands apart."""
        for cells in (self.grid.columns[0], *self.labels):
            own = kind_of(cells.values[index])
            kinds = {kind_of(cells.values[each]) for each in span[-SAMPLE_ROWS:]}
            if (
                kinds
                and kinds.isdisjoint({own, "missing"})
                and (own == "word" or not cells.values[index])
            ):
                return True
        return index == self.count - 1 and index in self.gaps[-1:]

    def _is_record(self, index: int) -> bool:
        """It has all its labels, and one of them is a date or is shared with a row nearby."""
        near = slice(max(0, index - 200), index + 200)
        texts = [(cells.values[index], cells.values[near]) for cells in self.labels]
        return (
            index not in self.words
            and all(text for text, _ in texts)
            and any(kind_of(text) == "date" or others.count(text) > 1 for text, others in texts)
        )

    def _end_stands_out(self) -> bool:
        near = range(self.count - SAMPLE_ROWS, self.count - 1)
        ends = [Cells(0).extend(cells.values[-SAMPLE_ROWS:]) for cells in self.numeric]
        sizes = [[abs(v or 0) for v in _amounts(end, self.grid.sheet.separator)] for end in ends]
        return self._is_odd(self.count - 1, near) or any(s[-1] > sum(s[:-1]) for s in sizes)

    def _word_points(self) -> dict[int, int]:
        points: dict[int, int] = {}
        for cells in dict.fromkeys([self.grid.columns[0], *self.labels]):
            too_many = self.is_long and len(cells.distinct) > _ROWS_SEARCHED_IN_FULL // 10
            texts = cells.values[-_CLOSING_ROWS:] if too_many else cells.distinct
            found = {
                text: _SURE if match[1] and len(text) - len(match[1]) < 2 else _LEFT_OUT
                for text in texts
                if len(text) < 60 and (match := _WORD.search(text))
            }
            rows = {i: found[t] for i, t in enumerate(cells.values) if t in found} if found else {}
            if len(rows) <= 0.7 * self.count:
                points |= rows
        return points

    def _left_out(self) -> set[int]:
        return {index for index, points in self.points.items() if points >= _LEFT_OUT}

    def _data(self) -> list[int]:
        return list(filterfalse(self._left_out().__contains__, range(self.count)))

    def _award(self, index: int, points: int, span: Span = ()) -> None:
        self.points[index] = max(points, self.points.get(index, points))
        if points >= _LEFT_OUT and span:
            self.summed = max(self.summed, span[0], span[-1])


def _agreement(
    value: float, parts: list[float], mean: bool, ranks: bool, labelled: bool
) -> int | None:
    """The fewer the parts and the rounder the value, the likelier that they agree by chance."""
    whole, _, fraction = f"{abs(value):.12g}".partition(".")
    digits = len((whole + fraction).strip("0"))
    rounding = 0.5 * 10 ** -len(fraction) if fraction or labelled else 0
    used = len(parts) - parts.count(0)
    if used == 1 and _same(value, sum(parts)):
        return -2
    if used > 1 and _same(value, sum(parts), min(2 * rounding * used**0.5, abs(value) / 200)):
        return (2 if used > 2 else digits > 1) + (digits > 2) + (digits > 4)
    if mean and len(set(parts)) > 1 and _same(value, statistics.fmean(parts), rounding):
        finer = bool(fraction) and all(part.is_integer() for part in parts)
        return (len(parts) > 2) + 2 * finer + (digits > 3)
    if ranks and parts and value in (min(parts), max(parts), statistics.median(parts), len(parts)):
        return 0
    return None


def _same(one: float, other: float, rounding: float = 0) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=rounding + 1e-9)


def _running_totals(values: Amounts) -> Iterator[int]:
    """The rows that equal the sum of several since the last such row."""
    total, count = 0.0, 0
    for index, value in enumerate(values):
        if value and count > 1 and _same(value, total):
            yield index
            total, count = 0.0, 0
        else:
            total, count = total + (value or 0), count + 1


def _nest(values: Amounts, rows: list[int], levels: int) -> dict[int, Span] | None:
    """Each total with its rows of data. With two levels, a total's rows add up to twice itself."""
    if not levels:
        return {}
    for order in (rows[::-1], rows):
        groups: dict[int, list[int]] = {}
        total, members, missing = 0.0, list[int](), 0.0
        for index in order:
            value = values[index] or 0
            if value and (
                not groups or (members and _same(total * levels - missing, total * levels))
            ):
                total, missing = value, value * levels
                members = groups[index] = []
            else:
                members.append(index)
                missing -= value
        if groups and members and _same(total * levels - missing, total * levels):
            inner = _nest(values, [index for index in rows if index not in groups], levels - 1)
            if inner is not None and (levels == 1 or len(inner) > len(groups)):
                return inner | {
                    i: [m for m in span if m not in inner] for i, span in groups.items()
                }
    return None


def _amounts(cells: Cells, separator: str) -> Amounts:
    plain = set(filter(PLAIN_NUMBER.fullmatch, cells.distinct))
    others = cells.distinct.keys() - plain
    numbers = {text: number for text in others if (number := cells.number(text))}
    marks = {number.mark for number in numbers.values()}
    comma = "," in marks or (separator == ";" and "." not in marks)
    values = {text: clock_seconds(text) for text in others - numbers.keys()}
    values |= zip(plain, map(float, plain), strict=True)
    values |= {text: float(number.plain(comma)) for text, number in numbers.items()}
    return list(map(values.get, cells.values))
