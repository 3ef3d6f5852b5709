"""Cuts a document into short passages and indexes them."""

import html
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files.content import Document, Passage
from react_ui.files.documents.markup import html_blocks, text_blocks, under_headings
from react_ui.files.documents.office import read_office
from react_ui.files.documents.terms import terms
from react_ui.files.limits import MAX_DOCUMENT_CHARACTERS, OFFICE_SUFFIXES
from react_ui.files.text import counted, encoding_notes, encoding_of, listed

# In bytes of UTF-8, which follow the count of tokens better than characters do.
_PASSAGE_BYTES = 420
_SENTENCE_END = re.compile(r"(?<=[^A-Z][.!?])(?<!\b[A-Z][a-z]\.) (?=[^a-z])|(?<=[。！？；])")


def load_document(path: Path, name: str) -> Document:
    paragraphs: list[Passage] = []
    scanned: list[Passage] = []
    notes: list[str] = []
    size, suffix = 0, Path(name).suffix.lower()
    for paragraph in _paragraphs(path, suffix, notes):
        _check_length(size := size + len(paragraph.text))
        (paragraphs if paragraph.text else scanned).append(paragraph)
    if scanned and not paragraphs:
        raise InputError(
            "it is a scanned PDF: its pages are pictures, with no text to search."
            " Run it through text recognition (OCR) first.",
            "empty",
        )
    if not paragraphs:
        raise InputError("it has no text.", "empty")
    if scanned:
        numbers = listed([str(each.page) for each in scanned], 40)
        notes.append(f"{counted(len(scanned), 'scanned page')} cannot be searched: {numbers}.")
    passages = list(_passages(paragraphs))
    postings: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
    lengths = array("I")
    for index, passage in enumerate(passages):
        found = terms(f"{passage.heading} {passage.columns} {passage.text}")
        lengths.append(len(found))
        for term in found:
            postings[term].append(index)
    pages = max(each.page or 0 for each in paragraphs + scanned)
    document = Document(passages, dict(postings), lengths, pages or None, tuple(notes))
    return replace(document, page_word="slide") if suffix == ".pptx" else document


def _paragraphs(path: Path, suffix: str, notes: list[str]) -> Iterator[Passage]:
    if suffix == ".pdf":
        from react_ui.files.documents.pdf import read_pdf

        return read_pdf(path)
    if suffix in OFFICE_SUFFIXES:
        return read_office(path)
    encoding = encoding_of(path)
    notes += encoding_notes(path, encoding)
    text = path.read_text(encoding)
    if suffix in (".html", ".htm"):
        return under_headings(html_blocks(text))
    _check_length(len(text))
    markdown = suffix != ".txt"
    return under_headings(text_blocks(html.unescape(text) if markdown else text, markdown))


def _check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"it has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.", "too_large"
        )


def _passages(paragraphs: Iterable[Passage]) -> Iterator[Passage]:
    """Whole sentences, never across a heading or a page."""
    current: Passage | None = None
    for paragraph in paragraphs:
        size = len(paragraph.text.encode())
        for position, sentence in enumerate(sentences(paragraph.text)):
            opening = position == 0
            # A paragraph that can stay whole does.
            needed = size if opening and size <= _PASSAGE_BYTES else len(sentence.encode())
            if (
                current
                and (current.heading, current.page) == (paragraph.heading, paragraph.page)
                and len(current.text.encode()) + needed <= _PASSAGE_BYTES
            ):
                gap = "\n" if opening else "" if current.text[-1] in "。！？；" else " "
                current = current._replace(text=current.text + gap + sentence)
            else:
                if current:
                    yield current
                current = paragraph._replace(text=sentence)
    if current:
        yield current


def sentences(text: str) -> Iterator[str]:
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        size = len(sentence.encode())
        if size <= _PASSAGE_BYTES * 1.3:
            yield sentence
            continue
        width = _PASSAGE_BYTES * len(sentence) // size
        for match in re.finditer(rf"\S.{{0,{width}}}(?= |$)|\S{{1,{width}}}", sentence):
            yield match[0]
