"""How a question and its files join a conversation, for the page, terminal and API alike."""

from collections.abc import Sequence

from react_ui.files import is_open, told_apart
from react_ui.run import Attachment, Run
from react_ui.settings import Settings


def new_run(
    question: str, settings: Settings, files: Sequence[Attachment], history: Sequence[Run]
) -> Run:
    earlier = _not_replaced(open_files(history), files)
    # Of two files with one name in one question, the later keeps the plain name of its table.
    names = [file.name.casefold() for file in files]
    order = sorted(range(len(files)), key=lambda index: names[index + 1 :].count(names[index]))
    named = told_apart([*earlier, *(files[index] for index in order)])[len(earlier) :]
    in_order = tuple(named[order.index(index)] for index in range(len(files)))
    return Run(question=question, settings=settings, files=in_order, today=settings.today())


def open_files(conversation: Sequence[Run]) -> tuple[Attachment, ...]:
    """Those that tools may use. A file replaces any of its name from an earlier question."""
    found: list[Attachment] = []
    for run in conversation:
        own = [file for file in run.files if is_open(file)]
        found = _not_replaced(found, own) + own
    return tuple(found)


def _not_replaced(files: Sequence[Attachment], newer: Sequence[Attachment]) -> list[Attachment]:
    names = {file.name.casefold() for file in newer}
    return [file for file in files if file.name.casefold() not in names]
