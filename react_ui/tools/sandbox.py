"""One pydantic-monty worker process: no host files, environment or network, and hard limits."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import pydantic_monty as monty

from react_ui.tools.snippet import RESULT, Snippet
from react_ui.tools.tool import ToolError

MAX_SECONDS = 10
MAX_MEMORY_MB = 256
MAX_OUTPUT_CHARACTERS = 4_000
_MAX_PRINTED_CHARACTERS = 1_000_000
_POLL_SECONDS = 0.05
_WORKERS = threading.BoundedSemaphore(8)

_EXTRA_MODULES = {path.name: path for path in Path(__file__).with_name("sandbox_lib").glob("*.py")}
_READY_MODULES = "math, statistics, random, datetime, re, json, csv, itertools, collections"
MODULES = ", ".join(
    [_READY_MODULES, "functools, decimal, time", *sorted(p.stem for p in _EXTRA_MODULES.values())]
)
# Small models forget their imports.
_PRELUDE = f"""
import {_READY_MODULES}
from math import ceil, comb, factorial, floor, gcd, pi, sqrt
from statistics import mean, median
from datetime import date, timedelta
from collections import Counter, defaultdict
_iterator, _text = iter, str
"""


class WorkerLostError(ToolError):
    """A limit was hit or the worker died, so this sandbox cannot be used again."""


class Sandbox:
    def __init__(self, session: monty.MontySession, files: Mapping[str, Path]) -> None:
        self._session = session
        self._files = files

    def start(self, dump: bytes | None) -> None:
        if dump is None:
            self._session.feed_run(_PRELUDE)
        else:
            self._session.load_session(dump)

    def dump(self) -> bytes | None:
        """None if the variables are too big for the worker to write out."""
        try:
            return self._session.dump()
        except (monty.MontyError, RuntimeError):
            return None

    def run(self, snippet: Snippet) -> str:
        """What the code printed and its last value. Raises ToolError if it fails."""
        printed = _Printed()
        try:
            self._session.feed_run(snippet.code, print_callback=printed.add, os=self._answer_os)
            value = self._shown(RESULT) if snippet.ends_in_expression else None
            text = "\n".join(filter(None, [printed.text(), value]))
            if not text:
                values = {name: self._shown(name) for name in snippet.assigned}
                text = "\n".join(f"{name} = {value}" for name, value in values.items() if value)
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            raise self._explained(error, snippet, printed) from None
        return (
            _clipped(text, MAX_OUTPUT_CHARACTERS)
            or "The code ran but printed nothing. Use print()."
        )

    def _shown(self, name: str) -> str | None:
        """Written out inside the sandbox, so that a huge value never reaches this process."""
        half = MAX_OUTPUT_CHARACTERS
        text = f"(lambda t: t[:{half}] + t[{half}:][-{half}:])(_text({name}))"
        try:
            shown = self._session.feed_run(
                f"None if {name} is None else {text}", print_callback=monty.CollectString()
            )
        except monty.MontyRuntimeError as error:
            if isinstance(error.exception(), NameError):  # its branch was not taken
                return None
            raise
        return None if shown is None else str(shown) or "''"

    def _explained(
        self,
        error: monty.MontyRuntimeError | monty.MontySyntaxError,
        snippet: Snippet,
        printed: "_Printed",
    ) -> ToolError:
        cause = error.exception()
        message = _clipped(error.display("type-msg"), 300)
        if printed.endless:
            return WorkerLostError("The code printed too much and was stopped. Print less.")
        if isinstance(cause, TimeoutError):
            return WorkerLostError(_TOO_SLOW)
        if isinstance(cause, MemoryError):
            return WorkerLostError(f"The code needed over {MAX_MEMORY_MB} MB. Use less data.")
        if isinstance(cause, ModuleNotFoundError):
            return ToolError(f"{message}. Use plain Python or: {MODULES}.")
        if isinstance(cause, PermissionError | FileNotFoundError):
            message += f". Files to read: {', '.join(self._files) or 'none'}. None can be written."
        # The first frame is in this snippet; later ones may be in an earlier one or a module.
        frames = error.traceback()
        own = [each.line for each in frames if each.filename == frames[0].filename]
        if own and own[-1] <= len(snippet.lines):
            message += f"\nLine {own[-1]}: {_clipped(snippet.lines[own[-1] - 1].strip(), 200)}"
        if before := printed.text():
            message += f"\nPrinted before that:\n{_clipped(before, 500)}"
        return ToolError(message)

    def _answer_os(self, *, name: str, args: tuple[Any, ...], **_: Any) -> Any:
        """The sandbox's whole world: a flat, read-only folder. Anything else is refused."""
        path = args[0] if args else None
        path = PurePosixPath(path.path) if isinstance(path, monty.MontyFileHandle) else path
        if not isinstance(path, PurePosixPath):
            return monty.NOT_HANDLED
        file = self._files.get(path.name)
        if name in ("Path.exists", "Path.is_file"):
            return file is not None
        if name == "Path.iterdir" and path == PurePosixPath("/"):
            return [path / each for each in self._files]
        if name == "open" and file and args[1] in ("r", "rb"):
            return monty.MontyFileHandle(str(path), args[1])
        if name == "Path.read_bytes" and file:
            return file.read_bytes()
        if name == "Path.read_text" and (file := file or _EXTRA_MODULES.get(path.name)):
            return file.read_text(encoding="utf-8")
        return monty.NOT_HANDLED


_TOO_SLOW = f"The code ran for over {MAX_SECONDS} s and was stopped. Check for an endless loop."


@contextlib.contextmanager
def open_sandbox(
    files: Mapping[str, Path], seed: int, cancelled: threading.Event
) -> Iterator[Sandbox]:
    """A process of its own, which takes about 3 ms to start, so calls can share nothing."""
    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": MAX_SECONDS,
        "max_memory": MAX_MEMORY_MB << 20,
    }
    policy: monty.OSPolicy = {"sleep": "zero", "random_start": {"seed": seed}}
    while not _WORKERS.acquire(timeout=_POLL_SECONDS):
        if cancelled.is_set():
            raise WorkerLostError("The code was stopped.")
    try:
        with (
            monty.Monty(min_processes=0, max_processes=1) as pool,
            pool.checkout(limits=limits, os_policy=policy) as session,
            _killed_when(cancelled, session.worker_pid),
        ):
            yield Sandbox(session, files)
    except monty.MontyCrashedError as error:
        stopped = "The code was stopped." if cancelled.is_set() else "Python crashed. Try again."
        raise WorkerLostError(_TOO_SLOW if error.timed_out else stopped) from None
    finally:
        _WORKERS.release()


@contextlib.contextmanager
def _killed_when(cancelled: threading.Event, pid: int | None) -> Iterator[None]:
    assert pid is not None
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if cancelled.is_set():
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGTERM)
                return

    watcher = threading.Thread(target=watch, name="sandbox-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


class _Printed:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._size = 0

    @property
    def endless(self) -> bool:
        return self._size > _MAX_PRINTED_CHARACTERS

    def add(self, stream: str, text: str) -> None:
        self._size += len(text)
        if self.endless:
            raise MemoryError  # ends the code
        self._parts.append(text)

    def text(self) -> str:
        return "".join(self._parts).rstrip().lstrip("\n")


def _clipped(text: str, limit: int) -> str:
    """Keeps the end too, as that is where a program prints its result."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[... cut ...]\n{text[-limit // 2 :]}"
