"""The tool that finds passages in the attached documents."""

from react_ui.files.content import Document
from react_ui.files.documents.search import Hit, search
from react_ui.files.text import listed, shorten
from react_ui.run import Source
from react_ui.tools.tool import ToolContext, ToolError, ToolResult, make_tool


def _search_documents(query: str, context: ToolContext) -> ToolResult:
    """Finds the passages of the attached documents that best match some keywords."""
    documents = [
        (each.name, each.content.value)
        for each in context.files
        if isinstance(each.content.value, Document)
    ]
    if not documents:
        raise ToolError("No document is attached.")
    hits, matched = search(query, documents, context.cancelled)
    lines = []
    for index, hit in enumerate(hits):
        if index == 0 or hit.file != hits[index - 1].file:
            lines.append(f"From {shorten(hit.file, 80)}:")
        lines.append(
            f"[{place}] {hit.passage.text}" if (place := _place(hit)) else hit.passage.text
        )
    if not matched:
        headings = {each.heading: None for _, document in documents for each in document.passages}
        topics = listed([shorten(heading, 40) for heading in headings if heading], 200)
        advice = f"Try other words, such as: {topics}." if topics else "Try other words."
        lines.insert(0, f"No passage has those words. {advice} The text begins:")
    places = dict.fromkeys(f"{hit.file}, {_place(hit)}".removesuffix(", ") for hit in hits)
    return ToolResult("\n".join(lines), sources=tuple(Source(title=place) for place in places))


def _place(hit: Hit) -> str:
    page = f"page {hit.passage.page}" if hit.passage.page else ""
    return ", ".join(filter(None, (shorten(hit.passage.heading, 80), page)))


search_documents = make_tool(
    _search_documents, name="search_documents", needs="document", looks_up=False
)
