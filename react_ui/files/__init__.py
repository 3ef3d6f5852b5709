"""The user's own files: tables to query and documents to search."""

from react_ui.files.attachments import (
    attach,
    is_open,
    overrule,
    preview,
    release,
    table_csv_paths,
    told_apart,
)
from react_ui.files.content import Preview
from react_ui.files.limits import MAX_FILE_BYTES, MAX_FILES, SUFFIXES

__all__ = [
    "MAX_FILES",
    "MAX_FILE_BYTES",
    "SUFFIXES",
    "Preview",
    "attach",
    "is_open",
    "overrule",
    "preview",
    "release",
    "table_csv_paths",
    "told_apart",
]
