"""Writes into an office file's text what anydoc would drop: raised or lowered text, and slides."""

import re
import zipfile
from typing import Any

NEW_SLIDE = "\ue000new slide\ue000"

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_SLIDE_MARK = (
    '<sp xmlns="{0}" xmlns:a="{1}"><nvSpPr><cNvPr id="0" name=""/><cNvSpPr/><nvPr/></nvSpPr>'
    f"<spPr/><txBody><a:p><a:r><a:t>{NEW_SLIDE}</a:t></a:r></a:p></txBody></sp>"
)
_WITH_TEXT = re.compile(r"word/(?:document\d*|\w+notes)\.xml|ppt/slides/[^/]+\.xml|content\.xml")
_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml|styles\.xml")


def mark(source: zipfile.ZipFile, target: zipfile.ZipFile) -> list[str]:
    """Copies the file with its marks. Gives the lines of its page headers and footers."""
    from lxml import etree  # type: ignore[import-untyped]

    parser = etree.XMLParser(resolve_entities=False)
    margins: dict[str, None] = {}
    for name in source.namelist():
        data = b"" if re.search(r"(?:^|/)(?:media|Pictures)/", name) else source.read(name)
        if _WITH_TEXT.fullmatch(name):
            root = etree.fromstring(data, parser)
            _mark_scripts(root)
            for shapes in root.iterfind("{*}cSld/{*}spTree"):
                spaces = etree.QName(shapes).namespace, root.nsmap.get("a", _DRAWING)
                shapes.insert(0, etree.fromstring(_SLIDE_MARK.format(*spaces)))
            data = etree.tostring(root)
        elif _MARGINS.fullmatch(name):
            for paragraph in etree.fromstring(data, parser).iterfind(".//{*}p"):
                tags = ["{*}t"] if name.startswith("word") else []
                line = "".join(paragraph.itertext(*tags, with_tail=not tags))
                margins |= {line: None} if re.search(r"[^\W\d]{2}.*[^\W\d]{4}", line) else {}
        target.writestr(name, data)
    return list(margins)


def _mark_scripts(root: Any) -> None:
    for look in root.iter("{*}vertAlign"):  # Word
        if (side := _attribute(look, "val")) in ("superscript", "subscript"):
            _wrap(look.getparent().getparent().findall("{*}t"), side == "superscript")
    for look in root.iterfind(".//{*}rPr[@baseline]"):  # PowerPoint
        if look.get("baseline").strip("0%"):
            _wrap(look.getparent().findall("{*}t"), look.get("baseline")[0] != "-")
    shifts = {  # OpenDocument
        _attribute(look.getparent(), "name"): shift
        for look in root.iter("{*}text-properties")
        if (shift := _attribute(look, "text-position")) and shift[0] != "0"
    }
    for span in root.iter("{*}span") if shifts else ():
        if shift := shifts.get(_attribute(span, "style-name"), ""):
            _wrap([span], not shift.startswith(("sub", "-")))


def _wrap(elements: list[Any], raised: bool) -> None:
    tag = "sup" if raised else "sub"
    for element in elements:
        element.text = element.text and f"<{tag}>{element.text}</{tag}>"


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
