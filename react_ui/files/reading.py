"""The worker's side of attaching a file."""

import logging
from collections.abc import Mapping
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files.content import Document, Table
from react_ui.files.limits import TABLE_SUFFIXES
from react_ui.files.tables.delimited import has_tabbed_rows
from react_ui.files.text import NOT_TEXT, encoding_of


def read_file(
    path: Path, name: str, folder: Path, decisions: Mapping[str, bool]
) -> tuple[Table, ...] | Document:
    """Raises InputError for a fault of the file, and OSError for one of the disk."""
    suffix = Path(name).suffix.lower()
    try:
        if suffix in TABLE_SUFFIXES or (suffix == ".txt" and _is_table(path)):
            from react_ui.files.tables.load import load_tables

            return load_tables(path, name, folder, decisions)
        from react_ui.files.documents.load import load_document

        return load_document(path, name)
    except (InputError, OSError):
        raise
    except UnicodeError:
        raise InputError(NOT_TEXT, "unreadable") from None
    except BaseException:  # a panic of a reader written in Rust is no Exception
        # The error's own words may hold a path of the server, so they go to its log.
        logging.getLogger(__name__).warning("%s could not be read", name, exc_info=True)
        raise InputError(
            f"it is damaged, has a password, or is not really a {suffix} file.", "unreadable"
        ) from None


def _is_table(path: Path) -> bool:
    with path.open(encoding=encoding_of(path)) as file:
        return has_tabbed_rows(file.read(200_000))
