"""A path becomes an Attachment, which holds all that the tools need."""

import errno
import os
import shutil
import threading
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from react_ui.errors import InputCode, InputError
from react_ui.files import limits
from react_ui.files.content import Document, Preview, Table
from react_ui.files.describe import describe_document, describe_tables
from react_ui.files.folders import Folder
from react_ui.files.names import unused_name
from react_ui.files.reading import read_file
from react_ui.files.text import counted, shorten, tidy
from react_ui.files.worker import Aborted, run_isolated
from react_ui.run import Attachment, Unsaved

_LARGE_FILE_BYTES = 5 * 2**20
_SOURCE = "source"  # the copy of a table's file, from which `overrule` reads it again
_GONE = "This file is no longer loaded. Attach it again to use it."
_one_large_file_at_a_time = threading.Lock()


@dataclass(frozen=True)
class _Tables:
    tables: tuple[Table, ...]
    folder: Folder
    decisions: Mapping[str, bool]


def attach(path: str | os.PathLike[str], name: str | None = None) -> Attachment:
    """Reads the file, which is not needed afterwards. `name` stands in for its own."""
    return _attach(Path(path), tidy(Path(name or path).name), {})


def overrule(attachment: Attachment, row_id: str, left_out: bool) -> Attachment:
    """The file read again, with a row of its preview left out or kept. The old one stays open."""
    content = attachment.content.value
    if not (tables := _tables_of(attachment)):
        raise InputError(_GONE, "not_found")
    if all(row.id != row_id for table in tables for row in table.rows):
        raise InputError(f"{attachment.name} has no such row.", "not_found")
    decisions = {**content.decisions, row_id: left_out}
    return _attach(content.folder.path / _SOURCE, attachment.name, decisions)


def release(attachment: Attachment) -> None:
    """Deletes what was kept of the file."""
    if isinstance(content := attachment.content.value, _Tables):
        content.folder.delete()
    attachment.content.value = None


def is_open(attachment: Attachment) -> bool:
    """Not once it is released, nor in a run that was loaded from JSON."""
    content = attachment.content.value
    return content.folder.delete.alive if isinstance(content, _Tables) else content is not None


def preview(attachment: Attachment) -> Preview:
    if isinstance(document := attachment.content.value, Document):
        opening = " ".join(passage.text for passage in document.passages[:10])
        return Preview(notes=document.notes, text=shorten(tidy(opening), 600))
    if not (tables := _tables_of(attachment)):
        return Preview(notes=(_GONE,))
    table, *others = tables
    notes = [*table.notes]
    for other in others:
        size = counted(other.row_count, "row")
        notes.append(f"It also holds the table {other.name} ({other.place}), with {size}.")
        notes.extend(f"{other.name}: {note}" for note in other.notes)
    return Preview(
        columns=tuple(column.name for column in table.columns),
        types=tuple(column.label for column in table.columns),
        rows=table.data_rows,
        notes=tuple(notes),
        text=f"The table {table.name} has {counted(table.row_count, 'row')}.",
        tables=tables,
    )


def table_csv_paths(attachment: Attachment) -> dict[str, Path]:
    """Each table by name, as a UTF-8 CSV with plain numbers and ISO dates."""
    return {table.name: table.csv for table in _tables_of(attachment)}


def told_apart(attachments: Iterable[Attachment]) -> tuple[Attachment, ...]:
    """The same files, with a number added to any table name that an earlier file has taken."""
    names: dict[Path, str] = {}  # by where the table is stored, so that a file given twice is one
    result = []
    for attachment in attachments:
        content, own = attachment.content.value, _tables_of(attachment)
        tables = tuple(
            replace(each, name=names.setdefault(each.csv, unused_name(each.name, names.values())))
            for each in own
        )
        if tables != own:
            renamed = Unsaved(replace(content, tables=tables))
            attachment = attachment.but(description=describe_tables(tables), content=renamed)
        result.append(attachment)
    return tuple(result)


def tables_in(attachments: Iterable[Attachment]) -> tuple[Table, ...]:
    found = {table.name: table for each in told_apart(attachments) for table in _tables_of(each)}
    return tuple(found.values())


def _tables_of(attachment: Attachment) -> tuple[Table, ...]:
    content = attachment.content.value
    return content.tables if isinstance(content, _Tables) and content.folder.delete.alive else ()


def _attach(path: Path, name: str, decisions: Mapping[str, bool]) -> Attachment:
    try:
        _check(path, name)
        with ExitStack() as unless_kept, ExitStack() as turn:
            if path.stat().st_size > _LARGE_FILE_BYTES:
                turn.enter_context(_one_large_file_at_a_time)
            folder = Folder()
            unless_kept.callback(folder.delete)
            job = partial(read_file, path.absolute(), name, folder.path, decisions)
            read = run_isolated(job, limits.LOAD_SECONDS, limits.LOAD_MEMORY_BYTES)
            if isinstance(read, Document):
                told = describe_document(name, read)
                return Attachment(
                    name=name, kind="document", description=told, content=Unsaved(read)
                )
            shutil.copyfile(path, folder.path / _SOURCE)
            unless_kept.pop_all()
    except InputError as error:
        raise InputError(f"{name}: {error}", error.code) from None
    except Aborted as error:
        raise InputError(
            f"{name}: reading it {error}. It is too large, or damaged.", "unreadable"
        ) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(f"{name}: the disk has no room to store it.", "unavailable") from None
        code: InputCode = "not_found" if isinstance(error, FileNotFoundError) else "unreadable"
        raise InputError(f"{name}: it cannot be read ({error.strerror}).", code) from None
    content = Unsaved(_Tables(read, folder, decisions))
    return Attachment(name=name, kind="table", description=describe_tables(read), content=content)


def _check(path: Path, name: str) -> None:
    suffix = Path(name).suffix.lower()
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("it is not a file.", "not_found")
    if suffix not in limits.SUFFIXES:
        raise InputError(
            f"this kind of file cannot be read. Use {', '.join(limits.SUFFIXES)}.", "unreadable"
        )
    if size == 0:
        raise InputError("the file is empty.", "empty")
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"it is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MB.", "too_large"
        )
    if suffix in limits.ZIPPED_SUFFIXES:
        try:
            with zipfile.ZipFile(path) as archive:
                unzipped = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(
                f"it is damaged, has a password, or is not really a {suffix} file.", "unreadable"
            ) from None
        if unzipped > min(limits.MAX_UNZIPPED_BYTES, max(size, 2**18) * limits.MAX_ZIP_RATIO):
            raise InputError(
                f"it unpacks to {unzipped >> 20} MB. The limit is"
                f" {limits.MAX_UNZIPPED_BYTES >> 20} MB,"
                f" and {limits.MAX_ZIP_RATIO} times the size of the file.",
                "too_large",
            )
