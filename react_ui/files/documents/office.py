"""Word, OpenDocument and PowerPoint files as paragraphs, by way of anydoc."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from react_ui.files.content import Passage
from react_ui.files.documents.markup import Block, table_blocks, under_headings, with_meaning
from react_ui.files.documents.office_marks import NEW_SLIDE, mark

_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def read_office(path: Path) -> Iterator[Passage]:
    import anydoc

    marked = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(marked, "w") as target:
        margins = mark(source, target)
    document = anydoc.to_document(marked.getvalue())
    notes = {note.id: note.blocks for note in document.notes}
    slide: int | None = None
    blocks: list[Block] = []
    for block in _blocks(document.blocks, notes):
        if NEW_SLIDE in block.text:
            yield from under_headings(blocks, slide)
            slide, blocks = (slide or 0) + 1, []
        else:
            blocks.append(block)
    if margins:
        blocks += [Block("Header and footer", is_heading=True), *map(Block, margins)]
    yield from under_headings(blocks, slide)


def _blocks(blocks: list[Any], notes: dict[str, Any]) -> Iterator[Block]:
    for block in blocks:
        if block.content is not None:
            yield Block(with_meaning(_text(block.content, notes)), block.kind == "heading")
        elif block.list:
            for number, item in enumerate(block.list.items, block.list.start):
                first, *rest = [*_blocks(item.blocks, notes)] or [Block("")]
                label = item.marker_label or _label(block.list.marker, number)
                own = item.blocks and item.blocks[0].kind != "list"
                yield replace(first, text=f"{label} {first.text}") if own else first
                yield from rest
        elif block.table:
            yield from _table(block.table, notes)
        elif block.blocks:
            yield from _blocks(block.blocks, notes)
        elif block.text:
            yield Block(f"${block.text}$" if block.kind == "math" else block.text)


def _table(table: Any, notes: dict[str, Any]) -> Iterator[Block]:
    """A cell that spans several rows or columns stands in each."""
    grid = table.grid
    if table.kind == "layout" or all(len(row) < 2 for row in grid):
        cells = [slot.cell for row in grid for slot in row if slot.cell]
        return _blocks([block for cell in cells for block in cell.blocks], notes)
    origins = ([(s.cell or grid[s.origin_row][s.origin_col].cell) for s in row] for row in grid)
    return table_blocks([_flat(cell.blocks, notes) for cell in row] for row in origins)


def _flat(blocks: list[Any], notes: dict[str, Any]) -> str:
    return " ".join(block.text for block in _blocks(blocks, notes)).strip()


def _text(inlines: list[Any], notes: dict[str, Any]) -> str:
    parts = []
    for struck, run in groupby(inlines, lambda each: bool(each.style and each.style.strike)):
        text = "".join(_inline(each, notes) for each in run)
        parts.append(f"<s>{text}</s>" if struck else text)
    return "".join(parts)


def _inline(inline: Any, notes: dict[str, Any]) -> str:
    match inline.kind:
        case "link":
            return _text(inline.content, notes)
        case "math":
            return "$" + re.sub(r"\\mathrm\{(\W)\}", r"\1", inline.text) + "$"
        case "note_ref":  # in its place, so that a passage has the condition with the rule
            return f" [note: {_flat(notes.get(inline.note_id, []), {})}]"
        case "checkbox":
            return "☒ " if inline.checked else "☐ "
        case "line_break" | "image":
            return " "
    return str(inline.text or "")


def _label(marker: str, number: int) -> str:
    if marker == "bullet":
        return "-"
    label = str(number)
    if marker.endswith("alpha") and 0 < number <= 26:
        label = chr(96 + number)
    elif marker.endswith("roman") and 0 < number < 40:
        label = "x" * (number // 10) + _ROMAN[number % 10]
    return f"{label.upper() if marker.startswith('upper') else label}."
