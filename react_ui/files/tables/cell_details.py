"""What calamine does not say of a workbook's cells: their number formats and formulas."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Detail(NamedTuple):
    row: int  # both count from 0
    column: int
    style: str  # "%", ":" for a time, a currency, or a pattern of padding such as "00000"
    formula: str = ""
    saved: bool = True


# For a sheet's name: its details, and its merged cells unless calamine knows them.
Reader = Callable[[str], tuple[Iterable[Detail], list[Merge] | None]]


def read_details(path: Path) -> Reader:
    """Goes by the content, as calamine does, since files get renamed."""
    if not zipfile.is_zipfile(path) or path.read_bytes()[:2] != b"PK":
        return _xls(path)
    archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    return _ods(archive) if "content.xml" in archive.namelist() else _xlsx(archive)


@cache
def column_index(letters: str) -> int:
    return sum((ord(each) - 64) * 26**power for power, each in enumerate(letters[::-1])) - 1


def _styles(formats: list[str]) -> list[str]:
    """What each number format changes in the meaning of a value."""
    styles = []
    for code in formats:
        code = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", code.partition(";")[0])
        shown = re.sub(r'["\\]', "", code)
        found = re.search(r"%", re.sub(r'"[^"]*"|\\.', "", code)) or re.search(
            r"^(?=.*00)[A-Z]*[-0 ]+$|[$£¥€₹]|\b(?:USD|EUR|GBP|CHF)\b", shown
        )
        styles.append(found[0] if found else "")
    # One currency changes nothing, but amounts in several must not be added up.
    currencies = {style for style in styles if style and style != "%" and "0" not in style}
    return ["" if {style} == currencies else style for style in styles]


def _xlsx(archive: zipfile.ZipFile) -> Reader:
    def part(name: str) -> Element:
        return ElementTree.XML(archive.read(name) if name in archive.namelist() else "<none/>")

    book, looks = part("xl/workbook.xml"), part("xl/styles.xml")
    targets = {
        each.get("Id"): each.get("Target", "") for each in part("xl/_rels/workbook.xml.rels")
    }
    names = {
        sheet.get("name"): "xl/" + targets[value].removeprefix("/xl/")
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    codes = _BUILT_IN_FORMATS | {
        each.attrib["numFmtId"]: each.attrib["formatCode"]
        for each in looks.iterfind("{*}numFmts/*")
    }
    used = [codes.get(each.get("numFmtId", ""), "") for each in looks.iterfind("{*}cellXfs/*")]
    styles = {str(index): style for index, style in enumerate(_styles(used)) if style}
    # A library that cannot calculate saves 0, and asks for the formulas to be worked out.
    uncalculated = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    return lambda name: (_xlsx_cells(archive.read(names[name]), styles, uncalculated), None)


def _xlsx_cells(data: bytes, styles: dict[str, str], uncalculated: bool) -> Iterator[Detail]:
    if not (styles or b"</f>" in data or b":f>" in data):
        return
    row, formulas, all_zero = -1, [], True
    for _, element in ElementTree.iterparse(io.BytesIO(data)):
        if not element.tag.endswith("}row"):
            continue
        row, column, space = int(element.get("r", row + 2)) - 1, -1, element.tag[:-3]
        for cell in element:
            column = column_index(at.rstrip("0123456789")) if (at := cell.get("r")) else column + 1
            style, formula = styles.get(cell.get("s", "0"), ""), cell.find(space + "f")
            if formula is not None:
                value = cell.findtext(space + "v")
                all_zero &= value == "0"
                dragged_down = len(set(re.findall(r"\d+", formula.get("ref", "")))) > 1
                text = "" if dragged_down else formula.text or ""
                saved = bool(value) or cell.get("t") in ("str", "inlineStr")
                formulas.append(Detail(row, column, style, text, saved))
            elif style:
                yield Detail(row, column, style)
        element.clear()
    yield from (d._replace(saved=False) if uncalculated and all_zero else d for d in formulas)


def _xls(path: Path) -> Reader:
    import xlrd  # type: ignore[import-untyped]

    book = xlrd.open_workbook(
        file_contents=path.read_bytes(), formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    styles = _styles([book.format_map[each.format_key].format_str or "" for each in book.xf_list])

    def cells(name: str) -> Iterator[Detail]:
        for row, values in enumerate(book.sheet_by_name(name).get_rows() if any(styles) else ()):
            for column, cell in enumerate(values):
                if style := styles[cell.xf_index]:
                    yield Detail(row, column, style)

    return lambda name: (cells(name), None)


def _ods(archive: zipfile.ZipFile) -> Reader:
    sheets: dict[str, tuple[list[Detail], list[Merge]]] = {}
    details: list[Detail] = []
    merges: list[Merge] = []
    row = 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == _TABLE + "table":
            sheets[element.attrib[_TABLE + "name"]] = details, merges
            details, merges, row = [], [], 0
        elif element.tag == _TABLE + "table-row":
            rows, column = _count(element, "rows-repeated"), 0
            for cell in element:
                count = partial(_count, cell)
                end = row + count("rows-spanned") - 1, column + count("columns-spanned") - 1
                merges += [((row, column), end)] * (end != (row, column))
                if any(found := _ods_cell(cell)):
                    saved = _OFFICE + "value-type" in cell.attrib or len(cell) > 0
                    details += [
                        Detail(row + down, column + across, *found, saved)
                        for down in range(rows)
                        for across in range(count("columns-repeated"))
                    ]
                column += count("columns-repeated")
            row += rows
            element.clear()
    return sheets.__getitem__


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _ods_cell(cell: Element) -> tuple[str, str]:
    """Its style, from the text that is shown, and its formula as Excel writes it."""
    formula = cell.get(_TABLE + "formula", "").partition("=")[2]
    formula = re.sub(r"\[\.|(?<=:)\.|\]", "", re.sub(r"\[[^.][^\]]*\]", "!", formula))
    kind, shown = cell.get(_OFFICE + "value-type"), cell.findtext("{*}p", "")
    if kind == "float" and re.fullmatch(r"0\d[-\d ]*", shown):
        return re.sub(r"\d", "0", shown), formula
    styles = {"percentage": "%", "time": ":"}
    return styles.get(kind or "", cell.get(_OFFICE + "currency", "")), formula
