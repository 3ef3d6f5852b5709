"""Gives a row points for seeming to be a total: for its arithmetic, its shape and its label."""

import math
import re

from react_ui.files.tables.grid import SECTION, Cells, Grid
from react_ui.files.tables.kinds import HEAD_ROWS, SAMPLE_ROWS, is_value, kind_of, value_columns
from react_ui.files.tables.sums import Span, agreement, amounts_of

DOUBTFUL, LEFT_OUT, SURE = 2, 3, 4  # in points
CLOSING_ROWS = 8

_ROWS_SEARCHED_IN_FULL = 50_000  # in a longer table, only a row that stands out is tested
# These words never decide alone, and a row in any other language is found without them.
_TOTAL = r"(?:sub-?)?tota+l(?:s|e|es|t)?|\w*gesamt\w*|\w*summe|^sum+a?|итого|\w*[合总總小][计計]"
_STATISTIC = r"average|avg|mean|median|count|m(?:in|ax)(?:imum)?|durchschnitt|moyenne|平均\w*"
_WORD = re.compile(rf"\b(?:({_TOTAL})|{_STATISTIC})\b", re.IGNORECASE)


class Evidence:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.count = grid, len(grid)
        kinds = value_columns(grid.rows(0, HEAD_ROWS))
        numeric = [c for at, c in enumerate(grid.columns) if kinds.get(at) == "number"]
        self.labels = [c for c in grid.columns if c not in numeric and c.position != SECTION]
        self.is_long = self.count > _ROWS_SEARCHED_IN_FULL
        self.gaps = grid.gaps()
        self.words = self._word_points()
        if self.is_long:  # only the columns that a possible total has a number in are read
            suspects = [*self.words, *[self.count - 1] * self._end_stands_out(numeric)]
            numeric = [c for c in numeric if any(is_value(c.values[i]) for i in suspects)]
        self.amounts = [amounts_of(cells, grid.sheet.separator) for cells in numeric]

    def arithmetic(
        self, index: int, span: Span, mean: bool = False, ranks: bool = False
    ) -> int | None:
        """Points for this row following from those, or None if it does not."""
        labelled = index in self.words
        agreeing, disagreeing = [], 0
        for values in self.amounts:
            if value := values[index]:
                parts = [part for part in map(values.__getitem__, span) if part is not None]
                points = agreement(value, parts, mean, ranks, labelled)
                if points is not None:
                    agreeing.append(points)
                else:
                    disagreeing += set(parts) != {value}
        allowed = math.inf if labelled else len(agreeing) - (not self.is_odd(index, span))
        if not agreeing or disagreeing > allowed:
            return None
        return max(agreeing) + min(
            2, sum(points >= (not labelled) for points in sorted(agreeing)[:-1])
        )

    def appearance(self, index: int, span: Span) -> int:
        unnamed = bool(self.labels) and not any(cells.values[index] for cells in self.labels)
        odd = self.is_odd(index, span) * (2 if unnamed or index in self.words else 1)
        return self.words.get(index, 0) + odd - 2 * self.is_record(index)

    def is_odd(self, index: int, span: Span) -> bool:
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

    def is_record(self, index: int) -> bool:
        """It has all its labels, and one of them is a date or is shared with a row nearby."""
        near = slice(max(0, index - 200), index + 200)
        texts = [(cells.values[index], cells.values[near]) for cells in self.labels]
        return (
            index not in self.words
            and all(text for text, _ in texts)
            and any(kind_of(text) == "date" or others.count(text) > 1 for text, others in texts)
        )

    def _end_stands_out(self, numeric: list[Cells]) -> bool:
        near = range(self.count - SAMPLE_ROWS, self.count - 1)
        ends = [Cells(0).extend(cells.values[-SAMPLE_ROWS:]) for cells in numeric]
        sizes = [[abs(v or 0) for v in amounts_of(end, self.grid.sheet.separator)] for end in ends]
        return self.is_odd(self.count - 1, near) or any(s[-1] > sum(s[:-1]) for s in sizes)

    def _word_points(self) -> dict[int, int]:
        points: dict[int, int] = {}
        for cells in dict.fromkeys([self.grid.columns[0], *self.labels]):
            too_many = self.is_long and len(cells.distinct) > _ROWS_SEARCHED_IN_FULL // 10
            texts = cells.values[-CLOSING_ROWS:] if too_many else cells.distinct
            found = {
                text: SURE if match[1] and len(text) - len(match[1]) < 2 else LEFT_OUT
                for text in texts
                if len(text) < 60 and (match := _WORD.search(text))
            }
            rows = {i: found[t] for i, t in enumerate(cells.values) if t in found} if found else {}
            if len(rows) <= 0.7 * self.count:
                points |= rows
        return points
