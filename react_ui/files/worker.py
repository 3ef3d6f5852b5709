"""Runs a job in another process, which is killed if it takes too much time or memory.

DuckDB's memory limit is not a hard one, and the PDF and Excel readers are native code that a
damaged file can crash. A worker that ended its job in good order waits for the next.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from react_ui.errors import InputError

T = TypeVar("T")

_POLL_SECONDS = 0.02
_MAX_IDLE_WORKERS = 2
_MAX_IDLE_BYTES = 300 * 2**20
_START = "import sys; sys.path[:] = sys.argv[1:]; import react_ui.files.worker as w; w.serve()"

_places = threading.BoundedSemaphore(4)
_idle: "queue.LifoQueue[_Worker]" = queue.LifoQueue(_MAX_IDLE_WORKERS)


class Aborted(Exception):
    """The job did not end by itself. The message completes "It ..."."""


def run_isolated(
    job: Callable[[], T], seconds: float, memory: int, cancelled: threading.Event | None = None
) -> T:
    """`job` and its result are pickled. An InputError or OSError that it raises is raised here."""
    cancelled = cancelled or threading.Event()
    while not _places.acquire(timeout=_POLL_SECONDS):
        if cancelled.is_set():
            raise Aborted("was stopped")
    try:
        worker = _take_worker()
        try:
            reply = worker.run(job, seconds, memory, cancelled)
        except BaseException:
            worker.close()
            raise
        _put_back(worker)
    finally:
        _places.release()
    if isinstance(reply, Exception):
        raise reply
    result: T = reply
    return result


class _Worker:
    def __init__(self) -> None:
        import psutil

        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl+C is for the parent, whose exit ends the worker
        )
        self._usage = psutil.Process(self.process.pid)
        self._killed_because = "crashed the program that was working on it"

    def run(self, job: object, seconds: float, memory: int, cancelled: threading.Event) -> Any:
        assert self.process.stdin and self.process.stdout
        done = threading.Event()
        guard = threading.Thread(
            target=self._guard, args=(done, seconds, memory, cancelled), daemon=True
        )
        guard.start()
        try:
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise Aborted(self._killed_because) from None
        finally:
            done.set()
            guard.join()

    def _guard(
        self, done: threading.Event, seconds: float, memory: int, cancelled: threading.Event
    ) -> None:
        deadline = time.monotonic() + seconds
        while not done.wait(_POLL_SECONDS):
            if cancelled.is_set():
                self._killed_because = "was stopped"
            elif time.monotonic() > deadline:
                self._killed_because = f"took more than {seconds:g} s"
            elif self.memory() > memory:
                self._killed_because = f"needed more than {memory >> 20} MB of memory"
            else:
                continue
            self.process.kill()
            self.process.wait()
            return

    def memory(self) -> int:
        import psutil

        try:
            # On Windows a virtual environment's python.exe only launches the real one.
            children = self._usage.children() if os.name == "nt" else []
            return sum(each.memory_info().rss for each in (self._usage, *children))
        except psutil.Error:
            return 0

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes and waits
            pass


def _take_worker() -> _Worker:
    with suppress(queue.Empty):
        while (worker := _idle.get_nowait()).process.poll() is not None:
            worker.close()
        return worker
    return _Worker()


def _put_back(worker: _Worker) -> None:
    if worker.memory() <= _MAX_IDLE_BYTES:
        with suppress(queue.Full):
            return _idle.put_nowait(worker)
    worker.close()


@atexit.register
def _close_idle_workers() -> None:
    with suppress(queue.Empty):
        while True:
            _idle.get_nowait().close()


def serve() -> None:
    """The worker's side."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the replies
    jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    # Reading on its own thread notices the parent's death even in the middle of a job.
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    while True:
        pickle.dump(_reply_to(jobs.get()), replies)
        replies.flush()


def _receive(jobs: "queue.SimpleQueue[Callable[[], object]]") -> None:
    try:
        with suppress(EOFError):
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
    except Exception:
        traceback.print_exc()
    os._exit(0)


def _reply_to(job: Callable[[], object]) -> object:
    try:
        return job()
    except (InputError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(f"A file job failed:\n{traceback.format_exc()}")
