"""Runs model-written Python. Its variables live in the conversation's steps, never in the tool."""

import secrets
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from react_ui.files import table_csv_paths, told_apart
from react_ui.run import Attachment, Step
from react_ui.step import Returned
from react_ui.tools.python.sandbox import MAX_SECONDS, Sandbox, WorkerLostError, open_sandbox
from react_ui.tools.python.snippet import prepare
from react_ui.tools.tool import Appearance, ToolContext, ToolError, ToolResult, make_tool

NAME = "code_interpreter"
MAX_CODE_CHARACTERS = 20_000
MAX_DUMP_BYTES = 2**20  # for each step, compressed


@dataclass(frozen=True)
class _Memory:
    """The variables after a step: those of `dump`, then whatever running `again` does to them."""

    dump: bytes | None = field(default=None, repr=False)
    again: tuple[Step, ...] = ()
    seed: int = field(default_factory=lambda: secrets.randbits(63))  # so `again` draws the same


def _run_code(code: str, context: ToolContext) -> ToolResult:
    """Runs Python offline and gives what it prints. Use it for dates, letters and lists."""
    if len(code) > MAX_CODE_CHARACTERS:
        raise ToolError(f"The code is too long (over {MAX_CODE_CHARACTERS:,} characters).")
    memory = _memory_after(context.steps)
    try:
        return _run_after(memory, code, context)
    except _RebuildError:
        return _run_after(_Memory(), code, context, "Earlier variables could not be restored.")


class _RebuildError(Exception):
    """Earlier code no longer runs within the limits."""


def _run_after(memory: _Memory, code: str, context: ToolContext, note: str = "") -> ToolResult:
    snippet = prepare(code)
    if snippet.doubtful_power:
        note = f"{note} In Python ^ is XOR. For a power, use **.".strip()
    rebuilding = False
    try:
        with open_sandbox(
            _table_files(context.files), memory.seed, context.time_zone, context.cancelled
        ) as sandbox:
            sandbox.start(memory.dump and zlib.decompress(memory.dump))
            rebuilding = True
            note = f"{_run_again(sandbox, memory.again)} {note}".strip()
            rebuilding = False
            text = sandbox.run(snippet)
            dump = sandbox.dump()
    except ToolError as error:
        if rebuilding and not context.cancelled.is_set():
            raise _RebuildError from None
        # A failed call changes no variable, so the corrected code starts from the same place.
        return ToolResult(_noted(f"Error: {error}", note), memory=memory, failed=True)
    if dump and len(dump) < 16 * MAX_DUMP_BYTES:
        packed = zlib.compress(dump, 1)
        if len(packed) <= MAX_DUMP_BYTES:
            return ToolResult(_noted(text, note), memory=_Memory(packed, (), memory.seed))
    ran = Returned(status="done", tool=NAME, arguments={"code": code}, observation=text)
    again = (*memory.again, Step(state=ran))
    return ToolResult(_noted(text, note), memory=_Memory(memory.dump, again, memory.seed))


def _memory_after(steps: tuple[Step, ...]) -> _Memory:
    """Steps that were loaded from a file have no memory, so their code must run again."""
    memory = _Memory()
    for step in steps:
        if isinstance(step.memory.value, _Memory):
            memory = step.memory.value
        elif step.tool == NAME and step.status == "done":
            memory = _Memory(memory.dump, (*memory.again, step), memory.seed)
    return memory


def _run_again(sandbox: Sandbox, steps: tuple[Step, ...]) -> str:
    """Gives a note if the variables may not be what they were, as after random numbers."""
    same = True
    deadline = time.monotonic() + MAX_SECONDS
    for step in steps:
        if time.monotonic() > deadline:
            raise _RebuildError
        try:
            text = sandbox.run(prepare(str(step.arguments.get("code"))[:MAX_CODE_CHARACTERS]))
        except WorkerLostError:
            raise
        except ToolError:  # its file is no longer attached, say
            same = False
        else:
            if step.observation_by == "tool" and not step.clipped:
                same &= (step.observation or "").startswith(text.strip())
    return "" if same else "Earlier code was run again and gave other results than before."


def _noted(text: str, note: str) -> str:
    return f"{text}\n({note})" if note else text


def _table_files(files: tuple[Attachment, ...]) -> dict[str, Path]:
    """Each table as a clean CSV, under its own name and that of the file it came from."""
    paths: dict[str, Path] = {}
    for file in told_apart(files):
        tables = table_csv_paths(file)
        if len(tables) == 1:
            paths.setdefault(file.name, *tables.values())
        for name, path in tables.items():
            paths[f"{name}.csv"] = paths[name] = path
    return paths


code_interpreter = make_tool(
    _run_code,
    name=NAME,
    language="python",
    seconds=60.0,
    looks_up=False,
    keeps_variables=True,
    gives="anything",
    appearance=Appearance("Python", "Ran Python", "result", gives_code=True),
)
