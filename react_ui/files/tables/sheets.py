"""Each format of table as the same thing: numbered rows of text."""

import csv
import datetime
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from react_ui.errors import InputError
from react_ui.files.tables.numbers import read_number
from react_ui.files.text import encoding_of, read_text

Row = tuple[int, list[str]]  # where a person would find it, and its cells

_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    name: str = ""
    place: str = "line"  # what the number of a row counts
    separator: str = ""
    header: list[str] | None = None  # where the format itself names the columns


def read_sheets(path: Path, suffix: str) -> Iterator[Sheet]:
    if suffix == ".xlsx":
        return _workbook(path)
    if suffix in (".json", ".jsonl"):
        return _json(path)
    return _delimited(path)


def _delimited(path: Path) -> Iterator[Sheet]:
    csv.field_size_limit(2**31 - 1)
    encoding = encoding_of(path)
    with path.open(encoding=encoding) as file:
        sample = list(islice(file, _SAMPLE_LINES))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1]), re.IGNORECASE)
    separator = declared[1] if declared else _separator(sample)
    rows = _records(path, encoding, separator)
    yield Sheet(islice(rows, 1 if declared else 0, None), separator=separator)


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


def _records(path: Path, encoding: str, separator: str) -> Iterator[Row]:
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
                start = reader.line_num + 1
            return
        except csv.Error:
            # Stray quotes within one line are harmless. One left open would swallow rows.
            if reader.line_num > start or line.count('"') % 2:
                raise InputError(
                    f'line {start} opens a quotation mark (") that is not closed properly.'
                    " Close it or remove it."
                ) from None
            yield start, next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            start += 1


def _workbook(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name)
                if sheet.height:
                    rows = _sheet_rows(sheet.iter_rows(), sheet)
                    yield Sheet(rows, name=name, place="row")
    except CalamineError as error:
        raise InputError(f"it is damaged, or is not really an Excel workbook ({error}).") from None


def _sheet_rows(rows: Iterator[list[Any]], sheet: Any) -> Iterator[Row]:
    # A label in cells merged downwards belongs to each of their rows.
    continued: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for index in range(top + 1, min(bottom, sheet.end[0]) + 1):
            continued.setdefault(index, []).append(left - sheet.start[1])
    above: list[Any] = []
    for index, values in enumerate(rows):
        for column in continued.get(index, ()):
            if 0 <= column < len(values) and isinstance(above[column], str | datetime.date):
                values[column] = above[column]
        above = values
        yield index + 1, [value if type(value) is str else _cell(value) for value in values]


def _json(path: Path) -> Iterator[Sheet]:
    value = _parse_json(read_text(path))
    found = dict(_record_lists(value, ""))
    if not found and isinstance(value, dict):
        parts = list(value.values())
        if all(isinstance(part, list) for part in parts) and len(set(map(len, parts))) == 1:
            found = {"": [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]}
        else:
            found = {"": [value]}
    if not found and isinstance(value, list) and all(isinstance(row, list) for row in value):
        yield Sheet(enumerate(([*map(_cell, row)] for row in value), 1), place="item")
    elif not found:
        raise InputError('it is not a list of records, such as [{"name": "Ann", "age": 31}].')
    for name, records in found.items():
        flat = [_flattened(record) for record in records]
        header = list({key: None for record in flat for key in record})
        rows = ([_cell(record.get(key)) for key in header] for record in flat)
        yield Sheet(enumerate(rows, 1), name=name, place="record", header=header)


def _parse_json(text: str) -> Any:
    """One value, or a list of the values that follow each other, as in JSON Lines."""
    decoder, space = json.JSONDecoder(strict=False), re.compile(r"\s*")
    values, position = [], 0
    try:
        while (gap := space.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON. {error}.") from None
    return values[0] if len(values) == 1 else values


def _record_lists(value: Any, name: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield name, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _record_lists(inner, f"{name} {key}".strip())


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key} {inner}": each for inner, each in _flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _cell(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A stored 1.234 must not be open to doubt, as it is when someone has typed it.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
