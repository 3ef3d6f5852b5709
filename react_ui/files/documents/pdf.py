"""A PDF as paragraphs, each with its page.

Its text alone would lose powers, struck-out words, the cells of tables and filled fields, so those
are worked out from where things stand on the page.
"""

import ctypes
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from react_ui.errors import InputError
from react_ui.files.content import Passage
from react_ui.files.documents.markup import Block, joined, under_headings, with_meaning
from react_ui.files.limits import MAX_PAGES
from react_ui.files.text import shorten, tidy

_THIN = 3  # in points: a shape that is thinner is a line
_MAX_SHAPES = 3_000  # a page with more is a drawing


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def level(self, share: float) -> float:
        return self.bottom + share * self.height


def read_pdf(path: Path) -> Iterator[Passage]:
    """A page that is only a picture gives one empty paragraph."""
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has more than the limit of {MAX_PAGES} pages.", "too_large")
            document.init_forms()
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as layer:
                    blocks = [*_text(page, layer), *_fields(document, page, layer)]
                    short = sum(len(block.text) for block in blocks) < 30  # a scanner's stamp
                    if short and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                        yield Passage("", page=index + 1)
                    else:
                        yield from under_headings(blocks, index + 1)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(
                "it has a password. Attach a copy without one.", "unreadable"
            ) from None
        raise InputError("it is damaged, or is not really a PDF.", "unreadable") from None


def _text(page: Any, layer: Any) -> Iterator[Block]:
    text, rules = layer.get_text_range(), _rules(page.raw)

    def box(at: int) -> _Box:
        found, index = raw.FS_RECTF(), raw.FPDFText_GetCharIndexFromTextIndex(layer.raw, at)
        raw.FPDFText_GetLooseCharBox(layer.raw, index, found)
        return _Box(found.left, found.bottom, found.right, found.top)

    pieces = _with_powers(text, box)
    if not rules:
        yield Block(_plain(joined("".join(pieces).splitlines())))
        return
    prose: list[str] = []
    columns = ""
    for line in re.finditer(r"\S(?:.*\S)?", text):
        cells = _cells(pieces, range(*line.span()), box, rules)
        if sum(map(bool, cells)) > 1:
            row = _plain(" | ".join(cells))
            yield from (Block(_plain(joined(prose))), Block(row, columns=columns))
            columns = columns or shorten(tidy(row), 300)
        else:
            prose.append("".join(cells))
            columns = columns if cells[1:] else ""
    yield Block(_plain(joined(prose)))


def _with_powers(text: str, box: Callable[[int], _Box]) -> list[str]:
    """One piece for each character."""
    pieces = list(text)
    for number in re.finditer(r"\d+", text):
        before = re.search(r"\w\s{0,2}[-−]?$", text[max(0, number.start() - 4) : number.start()])
        own, last = number.start(), number.end() - 1
        for start in [own] * (own < last) + ([own - len(before[0])] if before else []):
            if _is_raised(box(last), base := box(start)):
                first = next(at for at in range(start, last + 1) if _is_raised(box(at), base))
                pieces[start:first] = [piece.strip() for piece in pieces[start:first]]
                pieces[first] = "<sup>" + pieces[first]
                pieces[last] += "</sup>"
                break
    return pieces


def _cells(
    pieces: list[str], line: range, box: Callable[[int], _Box], rules: list[_Box]
) -> list[str]:
    """A line's text, cut at each upright rule and marked where a flat one runs through it."""
    low, high = map(box(line[0]).level, (0.33, 0.67))
    edges = sorted(each.left for each in rules if each.bottom < low and high < each.top)
    walls = [edge for edge, following in pairwise(edges) if following - edge > _THIN]
    strikes = [each for each in rules if each.height < _THIN and low < each.level(0.5) < high]
    if not (walls[1:] or strikes):
        return ["".join(pieces[line.start : line.stop])]
    cells, cell = [""] * max(1, len(walls)), 0
    for at in line:
        piece = pieces[at]
        if piece.strip():
            own = box(at)
            cell = max(0, bisect(walls, middle := (own.left + own.right) / 2) - 1)
            over = [each.level(0.5) for each in strikes if each.left < middle < each.right]
            if any(own.level(0.33) < level < own.level(0.67) for level in over):
                piece = f"<s>{piece}</s>"
        cells[cell] += piece
    return cells


def _plain(text: str) -> str:
    # PDFium leaves U+FFFE or U+0002 where it joined a hyphenated word.
    return with_meaning(re.sub(r"</s>(\s*)<s>", r"\1", text.replace("\ufffe", "")))


def _is_raised(own: _Box, base: _Box) -> bool:
    return 0 < own.height < 0.85 * base.height and base.level(0.2) < own.bottom < base.top


def _rules(page: Any) -> list[_Box]:
    shapes = []
    bounds = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        each = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(each, *bounds)
            shapes.append(_Box(*(bound.value for bound in bounds)))
    lines = [each for each in shapes if min(each.height, each.right - each.left) < _THIN]
    return lines if len(shapes) <= _MAX_SHAPES else []


def _fields(document: Any, page: Any, layer: Any) -> Iterator[Block]:
    """What was filled in or typed onto the page, after the words to its left or its own name."""

    def read(function: Any, *arguments: Any) -> str:
        size = function(*arguments, None, 0)
        buffer = (ctypes.c_ushort * (size // 2))()
        function(*arguments, buffer, size)
        return bytes(buffer)[:-2].decode("utf-16-le", "replace")

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        mark, name, value = raw.FPDFPage_GetAnnot(page, index), "", ""
        kind = raw.FPDFAnnot_GetSubtype(mark)
        if kind == raw.FPDF_ANNOT_WIDGET and document.formenv:
            name = read(raw.FPDFAnnot_GetFormFieldName, document.formenv, mark)
            value = read(raw.FPDFAnnot_GetFormFieldValue, document.formenv, mark)
            if read(raw.FPDFAnnot_GetStringValue, mark, b"AS\0") == "Off":
                value = "not ticked"
        elif kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            key = b"V\0" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents\0"
            value = read(raw.FPDFAnnot_GetStringValue, mark, key)
        raw.FPDFAnnot_GetRect(mark, place := raw.FS_RECTF())
        raw.FPDFPage_CloseAnnot(mark)
        if value:
            label = layer.get_text_bounded(0, place.bottom, place.left, place.top)[-80:]
            yield Block(f"{label} [filled in{f', {name}' * bool(name)}: {value}]")
