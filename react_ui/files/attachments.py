"""A path becomes an Attachment, which holds all that the tools need."""

import os
import shutil
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from react_ui.errors import InputError
from react_ui.files import limits
from react_ui.files.content import Document, Preview, Table
from react_ui.files.describe import describe_document, describe_tables, type_label
from react_ui.files.names import unused_name
from react_ui.files.text import counted, shorten, tidy
from react_ui.files.worker import Aborted, run_isolated
from react_ui.run import Attachment, Unsaved

_LARGE_FILE_BYTES = 5 * 2**20
_one_large_file_at_a_time = threading.Lock()


class _Folder:
    """Temporary, and deleted at the latest when nothing refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="react-ui-files-"))
        self.delete = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class _Tables:
    tables: tuple[Table, ...]
    folder: _Folder


def attach(path: str | os.PathLike[str], name: str | None = None) -> Attachment:
    """Reads the file, which is not needed afterwards. `name` stands in for its own."""
    path = Path(path)
    name = tidy(Path(name or path).name)
    try:
        suffix = _check(path, name)
        large = path.stat().st_size > _LARGE_FILE_BYTES
        with _one_large_file_at_a_time if large else nullcontext():
            reader = _attach_tables if suffix in limits.TABLE_SUFFIXES else _attach_document
            return reader(path.absolute(), name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Aborted as error:
        raise InputError(f"{name}: reading it {error}. It is too large, or damaged.") from None
    except OSError as error:
        raise InputError(f"{name}: it cannot be read ({error.strerror}).") from None


def release(attachment: Attachment) -> None:
    """Deletes what was kept of the file."""
    if isinstance(content := attachment.content.value, _Tables):
        content.folder.delete()
    attachment.content.value = None


def preview(attachment: Attachment) -> Preview:
    match attachment.content.value:
        case _Tables(tables=(table, *others)):
            notes = [*table.notes]
            for other in others:
                notes.append(f"It also holds {other.name}: {counted(other.row_count, 'row')}.")
                notes.extend(f"{other.name}: {note}" for note in other.notes)
            return Preview(
                columns=tuple(column.name for column in table.columns),
                types=tuple(map(type_label, table.columns)),
                rows=table.first_rows,
                notes=tuple(notes),
                text=f"The table {table.name} has {counted(table.row_count, 'row')}.",
            )
        case Document(passages=passages, notes=remarks):
            opening = " ".join(passage.text for passage in passages[:10])
            return Preview(notes=remarks, text=shorten(opening, 600))
    return Preview(notes=("This file is no longer loaded. Attach it again to use it.",))


def table_csv_paths(attachment: Attachment) -> dict[str, Path]:
    """Each table by name, as a UTF-8 CSV with plain numbers and ISO dates."""
    return {table.name: table.csv for table in _tables_of(attachment)}


def told_apart(attachments: Iterable[Attachment]) -> tuple[Attachment, ...]:
    """The same files, with a number added to any table name that an earlier file has taken."""
    names: dict[Path, str] = {}  # by where the table is stored, so that a file given twice is one
    result = []
    for attachment in attachments:
        tables = []
        for table in _tables_of(attachment):
            name = names.setdefault(table.csv, unused_name(table.name, names.values()))
            tables.append(replace(table, name=name))
        if tuple(tables) != _tables_of(attachment):
            content = Unsaved(replace(attachment.content.value, tables=tuple(tables)))
            attachment = attachment.but(description=describe_tables(tables), content=content)
        result.append(attachment)
    return tuple(result)


def tables_in(attachments: Iterable[Attachment]) -> tuple[Table, ...]:
    found = {table.name: table for each in told_apart(attachments) for table in _tables_of(each)}
    return tuple(found.values())


def _tables_of(attachment: Attachment) -> tuple[Table, ...]:
    content = attachment.content.value
    return content.tables if isinstance(content, _Tables) and content.folder.delete.alive else ()


def _check(path: Path, name: str) -> str:
    suffix = Path(name).suffix.lower()
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("it is not a file.")
    if suffix not in limits.SUFFIXES:
        raise InputError(f"this kind of file cannot be read. Use {', '.join(limits.SUFFIXES)}.")
    if size == 0:
        raise InputError("the file is empty.")
    if size > limits.MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MB.")
    if suffix in (".xlsx", ".docx"):
        try:
            with zipfile.ZipFile(path) as archive:
                unzipped = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(
                f"it is damaged, has a password, or is not really a {suffix} file."
            ) from None
        if unzipped > min(limits.MAX_UNZIPPED_BYTES, max(size, 2**18) * limits.MAX_ZIP_RATIO):
            raise InputError(
                f"it unpacks to {unzipped >> 20} MB. The limit is"
                f" {limits.MAX_UNZIPPED_BYTES >> 20} MB,"
                f" and {limits.MAX_ZIP_RATIO} times the size of the file."
            )
    return suffix


def _attach_tables(path: Path, name: str) -> Attachment:
    from react_ui.files.tables.load import load_tables

    folder = _Folder()
    try:
        job = partial(load_tables, path, name, folder.path)
        tables = run_isolated(job, limits.LOAD_SECONDS, limits.LOAD_MEMORY_BYTES)
    except BaseException:
        folder.delete()
        raise
    content = Unsaved(_Tables(tables, folder))
    return Attachment(name=name, kind="table", description=describe_tables(tables), content=content)


def _attach_document(path: Path, name: str) -> Attachment:
    from react_ui.files.documents.load import load_document

    job = partial(load_document, path, name)
    document = run_isolated(job, limits.LOAD_SECONDS, limits.LOAD_MEMORY_BYTES)
    description = describe_document(name, document)
    return Attachment(
        name=name, kind="document", description=description, content=Unsaved(document)
    )
