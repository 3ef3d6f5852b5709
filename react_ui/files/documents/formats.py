"""Each format of document as the same thing: paragraphs, each with its heading and page."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from react_ui.errors import InputError
from react_ui.files.content import Passage
from react_ui.files.limits import MAX_DOCUMENT_CHARACTERS, MAX_PAGES
from react_ui.files.text import read_text, tidy

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "title"}
_UNSEEN = ["script", "style", "template", "noscript", "svg", "nav"]
_BLOCKS = {
    *("p", "div", "li", "tr", "dt", "pre", "blockquote", "section", "article", "table", "ul"),
    *("ol", "dl", "header", "footer", "main", "aside", "figcaption", "caption", "body", "hr"),
}
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

Block = tuple[str, bool]  # a paragraph, and whether it is a heading


def read_paragraphs(path: Path, suffix: str) -> Iterator[Passage]:
    """A page of a PDF is one paragraph, which is empty if the page is only a picture."""
    if suffix == ".pdf":
        return _pdf(path)
    if suffix == ".docx":
        return _under_headings(_docx(path))
    text = read_text(path)
    if suffix in (".html", ".htm"):
        return _under_headings(_html(text))
    check_length(len(text))
    marked_up = suffix != ".txt"
    return _under_headings(_markdown(html.unescape(text) if marked_up else text, marked_up))


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"it has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.")


def _under_headings(blocks: Iterable[Block]) -> Iterator[Passage]:
    heading, used = "", True
    for raw, is_heading in blocks:
        if not (text := tidy(raw)):
            continue
        if is_heading and len(text) < 200:
            if not used and text != heading:
                yield Passage(heading)
            heading, used = text, False
        else:
            yield Passage(text, heading)
            used = True
    if not used:
        yield Passage(heading)


def _markdown(text: str, headings: bool) -> Iterator[Block]:
    lines: list[str] = []
    fenced = False
    for line in text.splitlines():
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        prose = headings and not fenced
        if len(lines) == 1 and not fenced and re.fullmatch(r"={3,}|-{3,}", line.strip()):
            yield lines.pop(), True
        elif prose and (marked := re.match(r"#{1,6}\s+(.*)", line)):
            yield _joined(lines), False
            yield marked[1].removesuffix(" #"), True
        elif not line.strip() or line.startswith(("|", "- ", "* ")):
            yield _joined(lines), False
            lines.extend([line] if line.strip() else [])
        else:
            lines.append(line)
    yield _joined(lines), False


def _joined(lines: list[str]) -> str:
    """Empties the list. Chinese has no spaces, so none is put where its lines wrap."""
    text = "\n".join(lines)
    lines.clear()
    return re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\s*\n(?=[\u3000-\u9fff])", "", text)


def _html(source: str) -> Iterator[Block]:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(source)
    tree.strip_tags(_UNSEEN, recursive=True)
    parts: list[str] = []
    pending: list[Any] = [tree.root]  # None marks the end of a block
    while pending:
        node = pending.pop()
        if node is None or node.tag in _BLOCKS or node.tag in _HEADINGS:
            yield "".join(parts).strip(" |\n"), False
            parts.clear()
        if node is None:
            continue
        if node.tag in _HEADINGS:
            yield node.text(), True
        elif node.is_text_node:
            parts.append(node.text_content)
        else:
            parts.append({"td": " | ", "th": " | ", "br": " ", "dd": " "}.get(node.tag, ""))
            pending += [None] * (node.tag in _BLOCKS) + list(node.iter(include_text=True))[::-1]


def _docx(path: Path) -> Iterator[Block]:
    import docx
    from docx.oxml.parser import parse_xml

    try:
        with path.open("rb") as file:
            document = docx.Document(file)
    except Exception as error:  # it lets the errors of zipfile and lxml through
        raise InputError(f"it is damaged, or is not really a Word document ({error}).") from None
    heading_styles = {
        style.style_id
        for style in document.styles
        if (style.name or "").lower().startswith(("heading", "title"))
    }
    # The XML, because the library's paragraphs skip tracked insertions, forms and text boxes.
    pending = list(document.element.body)[::-1]
    while pending:
        element = pending.pop()
        if element.tag == f"{_WORD}p":
            yield _word_text(element), element.style in heading_styles
        elif element.tag == f"{_WORD}tr":
            yield " | ".join(map(_word_text, element.iterchildren(f"{_WORD}tc"))), False
        else:
            pending += list(element)[::-1]
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes", "/header", "/footer")):
            part = parse_xml(relation.target_part.blob)
            if text := _word_text(part).strip():
                yield relation.reltype.rpartition("/")[2].capitalize(), True
                yield text, False


def _word_text(element: Any) -> str:
    pieces = element.iter(*(_WORD + tag for tag in ("t", "tab", "br", "p", "noBreakHyphen")))
    between = {f"{_WORD}noBreakHyphen": "-"}
    return "".join(
        piece.text or "" if piece.tag == f"{_WORD}t" else between.get(piece.tag, " ")
        for piece in pieces
    )


def _pdf(path: Path) -> Iterator[Passage]:
    import pypdfium2  # type: ignore[import-untyped]

    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has more than the limit of {MAX_PAGES} pages.")
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as layer:
                    # PDFium leaves U+FFFE or U+0002 where it joined a hyphenated word.
                    lines = layer.get_text_bounded().replace("\ufffe", "").splitlines()
                    text = tidy(_joined(lines))
                    pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                    if len(text) < 30 and next(pictures, None):  # at most a scanner's stamp
                        yield Passage("", page=index + 1)
                    elif text:
                        yield Passage(text, page=index + 1)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("it has a password. Attach a copy without one.") from None
        raise InputError("it is damaged, or is not really a PDF.") from None
