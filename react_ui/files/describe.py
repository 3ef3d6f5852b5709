"""What the model is told about a file. A small model reads slowly, so all of it is bounded."""

from collections.abc import Sequence

from react_ui.files.content import Column, Document, Table
from react_ui.files.text import counted, listed, shorten

_TABLES_IN_FULL = 3
_ROWS = 3
_COLUMNS_CHARACTERS = 900
_ROWS_CHARACTERS = 420


def describe_tables(tables: Sequence[Table]) -> str:
    full, rest = tables[:_TABLES_IN_FULL], tables[_TABLES_IN_FULL:]
    parts = [_describe_table(table, share=len(full)) for table in full]
    if rest:
        parts.append(f"More tables: {listed([table.name for table in rest], 300)}.")
    return "\n".join(parts)


def describe_document(name: str, document: Document) -> str:
    size = f", {counted(document.pages, 'page')}" if document.pages else ""
    return " ".join(
        [f"Document {shorten(name, 60)}{size}. Read it with search_documents.", *document.notes]
    )


def type_label(column: Column) -> str:
    return f"{column.type}, {column.unit}" if column.unit else column.type


def _describe_table(table: Table, share: int) -> str:
    columns = [f"{column.name} ({type_label(column)})" for column in table.columns]
    lines = [
        f"Table {table.name}, {counted(table.row_count, 'row')}."
        f" Columns: {listed(columns, _COLUMNS_CHARACTERS // share)}. First rows:"
    ]
    room = _ROWS_CHARACTERS // share
    for row in table.first_rows[:_ROWS]:
        line = shorten(" | ".join(shorten(cell, 28) for cell in row), _ROWS_CHARACTERS // share)
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    if hidden := table.row_count - (len(lines) - 1):  # or it takes the sample for the whole
        lines.append(f"... and {counted(hidden, 'more row')}. Read them with query_table.")
    lines.extend([column.doubt for column in table.columns if column.doubt][:1])
    return "\n".join(lines)
