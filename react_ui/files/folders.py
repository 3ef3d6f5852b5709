"""Temporary folders that do not outlive this process, however it ends."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from functools import cache
from pathlib import Path

# Its input ends when we do, even by a kill. The pause lets a worker finish dying.
_CLEANER = (
    "import shutil, sys, time; sys.stdin.read(); time.sleep(0.3); shutil.rmtree(sys.argv[1], True)"
)


class Folder:
    """Deleted at the latest when nothing refers to it."""

    def __init__(self) -> None:
        root, _ = _root()
        root.mkdir(mode=0o700, exist_ok=True)  # the system may have cleared it while we ran
        self.path = Path(tempfile.mkdtemp(dir=root))
        self.delete = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@cache
def _root() -> tuple[Path, "subprocess.Popen[bytes]"]:
    import psutil

    # After a power cut, or a kill that took the cleaner too, the next start clears up.
    prefix = f"react-ui-files-{socket.gethostname()}-"
    for left in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        owner = left.name.removeprefix(prefix).rpartition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(left, ignore_errors=True)
    root = Path(tempfile.mkdtemp(prefix=f"{prefix}{os.getpid()}-"))
    cleaner = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _CLEANER, root],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # closing the terminal must not end it
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    return root, cleaner
