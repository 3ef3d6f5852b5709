"""Finds rows that are worked out from others, which would be counted twice if taken for data.

A formula settles it. Otherwise a row's numbers must follow from the other rows, and points are
given for how unlikely that is by chance, and for the row's place, shape and label.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate, filterfalse, pairwise

from react_ui.files.content import Verdict
from react_ui.files.tables.evidence import CLOSING_ROWS, DOUBTFUL, LEFT_OUT, SURE, Evidence
from react_ui.files.tables.grid import Grid
from react_ui.files.tables.kinds import SAMPLE_ROWS
from react_ui.files.tables.sums import Span, nest, running_totals, same

_MAX_LEVELS = 3
_EFFORT = 20  # how often the search for subtotals may go through a table
_REASON = "a total or summary"


def judge_totals(grid: Grid) -> None:
    grid.judge(_Search(grid).verdicts() if len(grid) > 1 else {})


class _Search:
    """Tries each arrangement that totals come in, the surest first."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.count, self.evidence = grid, len(grid), Evidence(grid)
        self.points: dict[int, int] = {}
        self.summed = -1  # the last row that a total has counted, and so shown to be data

    def verdicts(self) -> dict[int, Verdict]:
        self._by_formula()
        if self.evidence.amounts:
            self._nested()
            self._subtotals()
            self._closing()
            self._breakdown()
            self._opening()
            self._unexplained()
        verdicts = {
            index: Verdict(_REASON, points >= LEFT_OUT, doubtful=points < SURE)
            for index, points in sorted(self.points.items())
            if points >= DOUBTFUL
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
                self._award(index, DOUBTFUL if self.evidence.is_record(index) else SURE, span)

    def _nested(self) -> None:
        """Groups that each start or end with their total, as in a pivot table."""
        if self.evidence.is_long:
            return
        rows = self._data()
        for values in self.evidence.amounts:
            for levels in range(_MAX_LEVELS, 0, -1):
                groups = nest(values, rows, levels) or {}
                scores = [self.evidence.arithmetic(index, span) for index, span in groups.items()]
                if len(groups) > 1 and None not in scores:
                    evidence = sum(
                        max(
                            0,
                            (score or 0) + (len(span) > 1) + self.evidence.appearance(index, span),
                        )
                        for score, (index, span) in zip(scores, groups.items(), strict=True)
                    )
                    for index, span in groups.items():
                        self._award(index, evidence, span)
                    return

    def _subtotals(self) -> None:
        """Rows that add up the group above or below them."""
        marked = set(self.evidence.words)
        if not self.evidence.is_long:
            sparse = [cells.values for cells in self.evidence.labels if "" in cells.distinct]
            marked |= {i for v in sparse for i in range(1, self.count) if v[i - 1] and not v[i]}
            marked.update(*map(running_totals, self.evidence.amounts))
        candidates = sorted(each for each in marked if self.points.get(each, 0) < LEFT_OUT)
        start, tried, left_out = 0, 0, self._left_out()
        for index, following in pairwise([*candidates, self.count]):
            gap = (
                self.evidence.gaps[at - 1] if (at := bisect_left(self.evidence.gaps, index)) else 0
            )
            spans = {range(start, index), range(max(start, gap), index)}
            spans |= {range(index + 1, following)} if index in self.evidence.words else set()
            for span in spans:
                tried += len(span)
                if tried > _EFFORT * self.count and len(span) > SAMPLE_ROWS:
                    continue
                span_rows = list(filterfalse(left_out.__contains__, span))
                if (score := self.evidence.arithmetic(index, span_rows)) is not None:
                    signs = (index == self.count - 1) + self.evidence.appearance(index, span_rows)
                    # In the middle of a table, a row that looks like data needs sure arithmetic.
                    score = score + signs if signs or score >= SURE else min(score, DOUBTFUL)
                    self._award(index, score, span_rows)
            if self.points.get(index, 0) >= LEFT_OUT:
                start = index + 1

    def _closing(self) -> None:
        """The longest run of last rows in which each is a statistic of the rows before the run."""
        rows = self._data()
        for size in range(min(CLOSING_ROWS, len(rows) - 1), 0, -1):
            data, run = rows[:-size], rows[-size:]
            costly = self.evidence.is_long and size > 1 and run[0] not in self.evidence.words
            if costly or run[0] <= self.summed:
                continue
            below_total = run[0] - 1 > data[-1] <= self.summed
            scores = []
            for index in run:
                ranks = below_total or (
                    size > 1 and index in self.evidence.words
                )  # alone, Max is a pupil
                score = self.evidence.arithmetic(index, data, mean=True, ranks=ranks)
                if score is None:
                    break
                scores.append(score + 1 + below_total + self.evidence.appearance(index, data))
            if len(scores) == size and (size == 1 or scores[0] >= SURE - 2 * below_total):
                for index, score in zip(run, accumulate(scores, max), strict=True):
                    self._award(index, score, data)
                return

    def _breakdown(self) -> None:
        """The same total again below a gap, split another way, as by region."""
        start, rows = max(self.evidence.gaps, default=0), self._data()
        data, run = rows[: bisect_left(rows, start)], rows[bisect_left(rows, start) :]
        sums = [
            (sum(values[i] or 0 for i in data), sum(values[i] or 0 for i in run))
            for values in (self.evidence.amounts if 1 < len(run) < len(data) else ())
        ]
        if any(own for _, own in sums) and all(same(*each) for each in sums if each[1]):
            odd = all(self.evidence.is_odd(index, data) for index in run)
            for index in run:
                self._award(index, LEFT_OUT if odd else DOUBTFUL)

    def _opening(self) -> None:
        first, *data = self._data() or [0]
        if first not in self.evidence.words and first <= self.summed:
            return
        if (
            score := self.evidence.arithmetic(first, data, mean=first in self.evidence.words)
        ) is not None:
            self._award(first, score + 1 + self.evidence.appearance(first, data[:SAMPLE_ROWS]))

    def _unexplained(self) -> None:
        """A row that looks like a total but does not add up may be a stale one, or may be data."""
        unexplained = self.evidence.words.keys() - self._left_out()
        if len(unexplained) > max(
            3, len(self.evidence.words) / 2
        ):  # so the others add up by chance
            self.points |= dict.fromkeys(self.evidence.words.keys() - unexplained, DOUBTFUL)
        for index in unexplained:
            near = [
                each for each in range(max(0, index - 3), index) if each not in self.evidence.words
            ]
            odd = self.evidence.is_odd(index, near)
            bare = sum(bool(cells.values[index]) for cells in self.evidence.labels) < 2
            if odd or (bare and self.evidence.words[index] == SURE):
                last = index == self.count - 1 > 2
                largest = last and any(
                    v[-1] == max(filter(None, v), default=0) for v in self.evidence.amounts
                )
                self._award(index, LEFT_OUT if odd and largest else DOUBTFUL)

    def _opens_with_full_marks(self) -> bool:
        """Round numbers that no other row beats, in a table that is not ranked."""
        columns = [
            [value for value in values if value is not None] for values in self.evidence.amounts
        ]
        return (
            len(columns) > 1
            and all(values[0] for values in self.evidence.amounts)
            and all(first % 5 == 0 and first >= max(rest or [math.inf]) for first, *rest in columns)
            and not any(rest == sorted(rest, reverse=True) for _, *rest in columns)
        )

    def _left_out(self) -> set[int]:
        return {index for index, points in self.points.items() if points >= LEFT_OUT}

    def _data(self) -> list[int]:
        return list(filterfalse(self._left_out().__contains__, range(self.count)))

    def _award(self, index: int, points: int, span: Span = ()) -> None:
        self.points[index] = max(points, self.points.get(index, points))
        if points >= LEFT_OUT and span:
            self.summed = max(self.summed, span[0], span[-1])
