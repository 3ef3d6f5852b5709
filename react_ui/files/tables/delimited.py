"""Reads text whose cells are split by commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files.numbers import read_number
from react_ui.files.tables.grid import Row, Sheet

_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200


def has_tabbed_rows(text: str) -> bool:
    """Whether a .txt file is a table. Tabs that only indent prose do not make it one."""
    lines = [line for line in text.splitlines()[:_SAMPLE_LINES] if line.strip()]
    widths = Counter(line.count("\t") for line in lines if "\t" in line.strip())
    return max(widths.values(), default=0) > max(1, 0.6 * len(lines))


def read_delimited(path: Path, encoding: str) -> Iterator[Sheet]:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding=encoding) as file:
        sample = list(islice(file, _SAMPLE_LINES))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1]), re.IGNORECASE)
    separator = declared[1] if declared else _separator(sample)
    extra_lines: dict[int, int] = {}
    rows = islice(_records(path, encoding, separator, extra_lines), 1 if declared else 0, None)
    yield Sheet(rows, separator=separator, extra_lines=extra_lines)


def _separator(lines: list[str]) -> str:
    """The one that splits the most rows alike. Commas lose a tie, as they occur in numbers."""

    def agreement(separator: str) -> float:
        rows = [row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        width, alike = widths.most_common(1)[0]
        # A header is split too, and into as many cells; numbers cut at their commas have none.
        first = next(row for row in rows if len(row) == width)
        headed = first is rows[0] or not any(cell.strip()[:1].isdigit() for cell in first)
        return (widths.total() + alike) / (2 * len(rows)) * (1 if headed else 0.5)

    if all(read_number(line.strip()) for line in lines[1:] if line.strip()) and "," not in "".join(
        lines[:1]
    ):
        return "\t"  # one column of numbers, whose commas are their own
    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=scores.__getitem__)
    return best if scores[best] > 0.3 else ","


def _records(
    path: Path, encoding: str, separator: str, extra_lines: dict[int, int]
) -> Iterator[Row]:
    line = ""

    def lines() -> Iterator[str]:
        nonlocal line
        with path.open(encoding=encoding) as file:
            for each in file:
                yield (line := each)

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    while True:
        try:
            for cells in reader:
                yield start, cells
                if (end := reader.line_num) > start:
                    extra_lines[start] = end - start
                start = end + 1
            return
        except csv.Error:
            # Stray quotes within one line are harmless. One left open would swallow rows.
            if reader.line_num > start or line.count('"') % 2:
                raise InputError(
                    f'line {start} opens a quotation mark (") that is not closed properly.'
                    " Close it or remove it.",
                    "unreadable",
                ) from None
            yield start, next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            start += 1
