"""One pydantic-monty worker process: no host files, environment or network, and hard limits."""

import contextlib
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import Any

import pydantic_monty as monty

from react_ui.tools.python.snippet import RESULT, Snippet
from react_ui.tools.tool import ToolError

MAX_SECONDS = 10
MAX_MEMORY_MB = 256
MAX_OUTPUT_CHARACTERS = 100_000
_MAX_PRINTED_CHARACTERS = 1_000_000
_POLL_SECONDS = 0.05
_WORKERS = threading.BoundedSemaphore(8)

_EXTRA_MODULES = {
    path.name: path
    for path in Path(__file__).with_name("sandbox_lib").glob("*.py")
    if path.stem != "__init__"
}
MODULES = (
    "math, statistics, random, datetime, re, json, csv, itertools, collections, "
    "functools, decimal, string, calendar"
)
# Small models forget their imports.
_PRELUDE = """
import math, random, datetime, re, json, csv, itertools, collections, functools, statistics, _gaps
from math import ceil, comb, factorial, floor, gcd, pi, sqrt
from statistics import mean, median
from datetime import date, timedelta
from collections import Counter, defaultdict
"""

_TOO_SLOW = f"The code ran for over {MAX_SECONDS} s and was stopped. Check for an endless loop."
_TOO_MUCH = "The code printed too much and was stopped. Print less."
_STOPPED = "The code was stopped."


class WorkerLostError(ToolError):
    """A limit was hit or the worker died, so this sandbox cannot be used again."""


class Sandbox:
    def __init__(self, session: monty.MontySession, files: Mapping[str, Path]) -> None:
        self._session = session
        self._files = files
        self._printed = _Printed()

    @property
    def flooding(self) -> bool:
        return self._printed.endless

    def start(self, dump: bytes | None) -> None:
        if dump is None:
            self._session.feed_run(_PRELUDE, os=self._answer_os)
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
        self._printed = _Printed()
        try:
            self._session.feed_run(
                snippet.code, print_callback=self._printed.add, os=self._answer_os
            )
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            raise self._explained(error, snippet) from None
        if self.flooding:
            raise WorkerLostError(_TOO_MUCH)
        parts = [self._printed.text()]
        if snippet.ends_in_expression and (value := self._shown(RESULT)) != "None":
            parts.append(value)
        if not any(parts):
            parts = [f"{name} = {text}" for name in snippet.assigned if (text := self._shown(name))]
        text = _clipped("\n".join(filter(None, parts)), MAX_OUTPUT_CHARACTERS)
        return text or "The code ran but printed nothing. Use print()."

    def _shown(self, name: str) -> str:
        """Cut inside the sandbox, so that a huge value never reaches this process."""
        size = MAX_OUTPUT_CHARACTERS
        code = f"(lambda text: text[:{size}] + text[{size}:][-{size}:])(_gaps.text({name}))"
        try:
            return self._session.feed_run(code, print_callback=monty.CollectString()) or "''"
        except monty.MontyRuntimeError as error:
            if isinstance(error.exception(), NameError):  # its branch was not taken
                return ""
            raise self._explained(error, Snippet(code, {})) from None

    def _explained(
        self,
        error: monty.MontyRuntimeError | monty.MontySyntaxError,
        snippet: Snippet,
    ) -> ToolError:
        cause = error.exception()
        message = _clipped(error.display("type-msg"), 300)
        if isinstance(cause, TimeoutError):
            return WorkerLostError(_TOO_SLOW)
        if isinstance(cause, MemoryError):
            return WorkerLostError(f"The code needed over {MAX_MEMORY_MB} MB. Use less data.")
        if isinstance(cause, ModuleNotFoundError):
            table = next(iter(self._files), None)
            reading = f" Read a table with csv.DictReader(open({table!r}))." if table else ""
            return ToolError(f"{message}. Use plain Python or: {MODULES}.{reading}")
        if isinstance(cause, PermissionError | FileNotFoundError):
            message += f". Files to read: {', '.join(self._files) or 'none'}. None can be written."
        elif isinstance(cause, NotImplementedError) or _python_has_it(cause):
            message += ". This Python is a subset, so write it a simpler way."
        # The first frame is in this snippet; later ones may be in an earlier one or a module.
        frames = error.traceback()
        own = [each.line for each in frames if each.filename == frames[0].filename]
        if own and own[-1] in snippet.written:
            number, line = snippet.written[own[-1]]
            message += f"\nLine {number}: {_clipped(line.strip(), 200)}"
        if before := self._printed.text():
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


@contextlib.contextmanager
def open_sandbox(
    files: Mapping[str, Path], seed: int, time_zone: str | None, cancelled: threading.Event
) -> Iterator[Sandbox]:
    """A process of its own, which takes about 3 ms to start, so calls can share nothing."""
    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": MAX_SECONDS,
        "max_memory": MAX_MEMORY_MB << 20,
    }
    policy: monty.OSPolicy = {"sleep": "zero", "random_start": {"seed": seed}}
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    policy["timezone"] = time_zone or {"offset_seconds": int(offset.total_seconds())}
    while not _WORKERS.acquire(timeout=_POLL_SECONDS):
        if cancelled.is_set():
            raise WorkerLostError(_STOPPED)
    try:
        with (
            monty.Monty(min_processes=0, max_processes=1) as pool,
            pool.checkout(limits=limits, os_policy=policy) as session,
        ):
            sandbox = Sandbox(session, files)
            with _killed_when(lambda: cancelled.is_set() or sandbox.flooding, session.worker_pid):
                try:
                    yield sandbox
                except monty.MontyCrashedError as error:
                    if error.timed_out or sandbox.flooding:
                        raise WorkerLostError(_TOO_SLOW if error.timed_out else _TOO_MUCH) from None
                    raise
    except monty.MontyCrashedError:
        raise WorkerLostError(_STOPPED if cancelled.is_set() else "Python crashed.") from None
    finally:
        _WORKERS.release()


@contextlib.contextmanager
def _killed_when(due: Callable[[], bool], pid: int | None) -> Iterator[None]:
    assert pid is not None
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if due():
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
        if not self.endless:
            self._parts.append(text[:_MAX_PRINTED_CHARACTERS])
        self._size += len(text)

    def text(self) -> str:
        return "".join(self._parts).rstrip().lstrip("\n")


def _python_has_it(error: BaseException) -> bool:
    """The sandbox's "'list' object has no attribute" may be true of the sandbox alone."""
    named = re.findall(r"(\w+)'", str(error)) if isinstance(error, AttributeError) else []
    kinds = (str, int, float, list, tuple, dict, set, date, datetime, timedelta)
    return any(named[:1] == [kind.__name__] and hasattr(kind, named[-1]) for kind in kinds)


def _clipped(text: str, limit: int) -> str:
    """Keeps the end too, as that is where a program prints its result."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[... cut ...]\n{text[-limit // 2 :]}"
