"""What the model is told about a file. A small model reads slowly, so all of it is bounded."""

from collections.abc import Sequence

from react_ui.files.content import Document, Table
from react_ui.files.text import counted, listed, shorten

_TABLES_IN_FULL = 3
_ROWS = 3
_COLUMNS_CHARACTERS = 900
_ROWS_CHARACTERS = 420
_NOTES_CHARACTERS = 900


def describe_tables(tables: Sequence[Table]) -> str:
    full = [table for table in tables[:_TABLES_IN_FULL] if not table.hidden]
    parts = [_describe_table(table, share=len(full)) for table in full]
    if rest := [table.name + " (hidden)" * table.hidden for table in tables[len(full) :]]:
        parts.append(f"More tables: {listed(rest, 300)}.")
    return "\n".join(parts)


def describe_document(name: str, document: Document) -> str:
    size = f", {counted(document.pages, document.page_word)}" if document.pages else ""
    return " ".join(
        [f"Document {shorten(name, 60)}{size}. Read it with search_documents.", *document.notes]
    )


def _describe_table(table: Table, share: int) -> str:
    columns = [f"{column.name} ({column.label})" for column in table.columns]
    place = f" ({table.place})" if share > 1 else ""
    lines = [
        f"Table {table.name}{place}, {counted(table.row_count, 'row')}."
        f" Columns: {listed(columns, _COLUMNS_CHARACTERS // share)}. First rows:"
    ]
    room = _ROWS_CHARACTERS // share
    for row in table.data_rows[:_ROWS]:
        line = shorten(" | ".join(shorten(cell, 28) for cell in row), _ROWS_CHARACTERS // share)
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    if hidden := table.row_count - (len(lines) - 1):  # or it takes the sample for the whole
        lines.append(f"... and {counted(hidden, 'more row')}. Read them with query_table.")
    if table.notes:
        lines.append(listed(list(table.notes), _NOTES_CHARACTERS // share, separator=" "))
    return "\n".join(lines)
