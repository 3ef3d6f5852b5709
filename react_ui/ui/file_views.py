"""Attached files as HTML: a preview until they are sent, then a line in the list of files."""

from markupsafe import Markup

from react_ui.explain.markup import button, tag
from react_ui.explain.wording import count
from react_ui.files import preview
from react_ui.files.content import ShownRow, Table
from react_ui.run import Attachment


def file_preview(id: str, file: Attachment) -> Markup:
    read = preview(file)
    head = [tag("b", file.name), tag("span.aside", "as it was read"), _remove(id, file)]
    return tag(
        "div.attached",
        tag("div.attached-head", head),
        [_table(id, table) for table in read.tables]
        or [tag("p", read.text), [tag("p.aside", note) for note in read.notes]],
    )


def _table(id: str, table: Table) -> Markup:
    where = ", ".join(filter(None, [table.place, "hidden" if table.hidden else ""]))
    size = f"The table {table.name} has {count(table.row_count, 'row')}"
    columns = [
        tag("th", column.name, tag("div.aside", column.label), scope="col")
        for column in table.columns
    ]
    head = tag("thead", tag("tr", tag("th", tag("span.unseen", "Row"), scope="col"), columns))
    body = tag("tbody", [_row(id, row) for row in table.rows])
    return tag(
        "div.table",
        tag("p", f"{size} ({where})." if where else f"{size}."),
        tag("div.rows", tag("table", head, body), tabindex=0),
        [tag("p.aside", note) for note in table.notes],
    )


def _row(id: str, row: ShownRow) -> Markup:
    left_out = row.verdict is not None and row.verdict.left_out
    label = "Count it" if left_out else "Leave out"
    overrule = button(
        label,
        "overrule",
        data_file=id,
        data_row=row.id,
        data_left_out=not left_out,
        aria_label=f"{label}: row {row.number}",
        title=f"Taken for {row.verdict.reason}" if row.verdict else None,
    )
    cells = [tag("td", tag("s", cell) if left_out else cell) for cell in row.cells]
    first = tag("td.aside", f"{row.number} ", overrule)
    return tag(f"tr.{'after-gap' if row.after_skipped else ''}", first, cells)


def file_chip(id: str, file: Attachment, in_use: bool) -> Markup:
    replaced = None if in_use else tag("span.aside", " (replaced)")
    return tag("li", tag("span", file.name), replaced, _remove(id, file))


def _remove(id: str, file: Attachment) -> Markup:
    return button("Remove", "remove_file", data_file=id, aria_label=f"Remove {file.name}")
