"""How a question and its files join a conversation, for the page, terminal and API alike."""

from collections.abc import Sequence

from react_ui.files import told_apart
from react_ui.run import Attachment, Run
from react_ui.settings import Settings


def new_run(
    question: str, settings: Settings, files: Sequence[Attachment], history: Sequence[Run]
) -> Run:
    earlier = open_files(history)
    named = told_apart([*earlier, *files])[len(earlier) :]
    return Run(question=question, settings=settings, files=named, today=settings.today())


def open_files(conversation: Sequence[Run]) -> tuple[Attachment, ...]:
    """A run loaded from JSON names its files but does not hold them."""
    return tuple(
        file for run in conversation for file in run.files if file.content.value is not None
    )
