"""The tool that reads the attached documents: by keywords, by place, or in overview."""

import re
from collections.abc import Sequence
from dataclasses import replace

from react_ui.files.content import Document, Passage
from react_ui.files.documents.parts import PART_BYTES, overview, parts_of, size_of
from react_ui.files.documents.search import Key, search
from react_ui.files.documents.terms import terms
from react_ui.files.text import counted, shorten
from react_ui.run import Source
from react_ui.tools.tool import Appearance, ToolContext, ToolError, ToolResult, make_tool

Documents = Sequence[tuple[str, Document]]

_PLACE = re.compile(r"\b(part|page|slide) (\d{1,6})\b", re.IGNORECASE)
_SUMMARISE = "Now write the summary from these excerpts, and say that it rests on excerpts."
_NO_SUBJECT = (
    "all summary summarise summarize overview main key points topics ideas content about"
    " document text file whole entire full read please"
)


def _search_documents(query: str, context: ToolContext) -> ToolResult:
    """Finds the passages of the attached documents that best match some keywords, or "summary"."""
    held = [(each.name, each.content.value) for each in context.files]
    documents = [(name, content) for name, content in held if isinstance(content, Document)]
    if not documents:
        raise ToolError("No document is attached.")
    if _fit_whole(documents):
        return _reply(documents, _everything(documents))
    # A query that only names a file, or a place in one, asks for that and not for keywords.
    place = _PLACE.search(query)
    rest, meant = set(terms(_PLACE.sub("", query))) - set(terms(_NO_SUBJECT)), documents
    if named := [each for each in documents if each[0].casefold() in query.casefold()]:
        rest, meant = rest.difference(*(terms(name) for name, _ in named)), named
    if re.search("summar|overview", query, re.IGNORECASE):  # as in "summary of the sales policy"
        titles = [f"{name} {d.passages[0].heading or d.passages[0].text[:80]}" for name, d in meant]
        rest = rest.difference(*map(terms, titles))
    if not rest:
        return (
            _at(meant[-1:], place[1].lower(), int(place[2]))
            if place
            else _overview(meant, _SUMMARISE)
        )
    if keys := search(query, [document for _, document in documents], context.cancelled):
        return _reply(documents, keys)
    outline = _overview(meant, "Try other words, or answer from this.", PART_BYTES * 2 // 3)
    return replace(outline, text=f"No passage has those words.\n{outline.text}")


def _fit_whole(documents: Documents, room: int = PART_BYTES) -> bool:
    passages = [each for _, document in documents for each in document.passages[:200]]
    return sum(map(size_of, passages)) <= room


def _everything(documents: Documents) -> list[Key]:
    return [(n, index) for n, (_, d) in enumerate(documents) for index in range(len(d.passages))]


def _at(documents: Documents, unit: str, number: int) -> ToolResult:
    [(name, document)] = documents
    parts = parts_of(document)
    if unit == "part" or not document.pages:
        unit, count, indexes = (
            "part",
            len(parts),
            [i for part in parts[number - 1 : number] for i in part],
        )
    else:
        count = document.pages
        indexes = [index for index, each in enumerate(document.passages) if each.page == number]
    if not indexes:
        raise ToolError(f"{name} has {counted(count, unit)}, and no text at {unit} {number}.")
    shown: list[Key] = []
    room = PART_BYTES
    for index in indexes:
        if (room := room - size_of(document.passages[index])) < 0 and shown:
            following = next(n for n, part in enumerate(parts, 1) if index in part)
            title = f'The start of {unit} {number}. For the rest, search for "part {following}".'
            return _reply(documents, shown, title)
        shown.append((0, index))
    return _reply(documents, shown, f"{unit.capitalize()} {number} of {count}.")


def _overview(documents: Documents, ending: str, room: int = PART_BYTES) -> ToolResult:
    short = [each for each in documents if _fit_whole([each], room // len(documents))]
    whole = _reply(short, _everything(short))
    lines, sources = [whole.text] if short else [], list(whole.sources)
    for name, document in (each for each in documents if each not in short):
        read = overview(document, (room - 200) // len(documents))
        lines.append(f"This is not all of {shorten(name, 80)}, only {read.covers}:")
        for part, each in read.excerpts:
            place = ", ".join(filter(None, (f"part {part}", _place(each, document))))
            lines.append(f"[{place}] {each.text}")
        sources.append(Source(title=f"{name}: {read.covers}"))
    if len(short) < len(documents):  # a small model does what the last line says
        lines.insert(0, 'A search for "part 1", "part 2" and so on gives that part in full.')
        lines.append(ending)
    return ToolResult("\n".join(lines), sources=tuple(sources))


def _reply(documents: Documents, keys: list[Key], title: str = "") -> ToolResult:
    """Passages of one section or page are joined, in the order of the text."""
    groups: dict[tuple[int, str], list[int]] = {}
    for number, index in keys:
        document = documents[number][1]
        groups.setdefault((number, _place(document.passages[index], document)), []).append(index)
    lines, last = [title] if title else [], None
    for (number, place), indexes in groups.items():
        name, document = documents[number]
        lines += [f"From {shorten(name, 80)}:"] * (number != last)
        text, last = f"[{place}] " if place else "", number
        for index in sorted(indexes):
            passage, follows = document.passages[index], index - 1 in indexes
            gap = "\n" if passage.columns else " " if follows else " … "
            text += gap * (index > min(indexes))
            text += f"{passage.columns}\n" * bool(passage.columns and not follows) + passage.text
        lines.append(text)
    titles = dict.fromkeys(f"{documents[n][0]}, {place}".removesuffix(", ") for n, place in groups)
    return ToolResult("\n".join(lines), sources=tuple(Source(title=each) for each in titles))


def _place(passage: Passage, document: Document) -> str:
    page = f"{document.page_word} {passage.page}" if passage.page else ""
    return ", ".join(filter(None, (shorten(passage.heading, 80), page)))


search_documents = make_tool(
    _search_documents,
    name="search_documents",
    needs="document",
    looks_up=False,
    gives="search_results",
    appearance=Appearance("Document search", "Searched the documents", "input"),
)
