"""Attached files as HTML: a preview until they are sent, then a line in the list of files."""

from markupsafe import Markup

from react_ui.explain.markup import button, tag
from react_ui.files import preview
from react_ui.run import Attachment


def file_preview(id: str, file: Attachment) -> Markup:
    read = preview(file)
    columns = [
        tag("th", name, tag("div.aside", kind), scope="col")
        for name, kind in zip(read.columns, read.types, strict=True)
    ]
    rows = [tag("tr", [tag("td", cell) for cell in row]) for row in read.rows]
    table = tag("table", tag("thead", tag("tr", columns)), tag("tbody", rows))
    return tag(
        "div.attached",
        tag(
            "div.attached-head",
            tag("b", file.name),
            tag("span.aside", "as it was read"),
            _remove(id, file),
        ),
        tag("p", read.text),
        tag("div.rows", table, tabindex=0) if columns else None,
        [tag("p.aside", note) for note in read.notes],
    )


def file_chip(id: str, file: Attachment, in_use: bool) -> Markup:
    replaced = None if in_use else tag("span.aside", " (replaced)")
    return tag("li", tag("span", file.name), replaced, _remove(id, file))


def _remove(id: str, file: Attachment) -> Markup:
    return button("Remove", "remove_file", data_file=id, aria_label=f"Remove {file.name}")
