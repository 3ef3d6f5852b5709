"""What ./run and run.cmd do.

    ./run [ARGS]       sets up .venv, then runs `react-ui ARGS`; with none, it opens the page
    ./run test [ARGS]  sets up the test tools too, then runs pytest
    ./run lint         the same and the linters, then runs those

This runs before anything is installed, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import machine
from machine import CannotInstall, output_of, say

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
PIP = (PYTHON, "-I", "-m", "pip", "--disable-pip-version-check")

_LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("lint-imports", "--no-cache"),
    ("deno", "check", "react_ui/ui/static/page.js", "react_ui/explain/static/export.js"),
    ("mypy",),
)
_EXTRAS = {"test": "[dev]", "lint": "[dev,lint]"}
_TORCH_INDEX = "https://download.pytorch.org/whl"
_OTHER_PACKAGES_GIGABYTES = 0.3


def main(arguments: list[str]) -> int:
    command = next(iter(arguments), "serve")
    install(_EXTRAS.get(command, ""))
    # Last, so that an MCP server's `python` is ours only where the machine has none.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(PROGRAMS)])
    if command == "lint":
        statuses = (subprocess.call([PROGRAMS / name, *rest], cwd=ROOT) for name, *rest in _LINTERS)
        return next(filter(None, statuses), 0)
    if command == "test":
        _install_chromium()
        os.chdir(ROOT)
        _become("pytest", arguments[1:])
    _become("react-ui", arguments)


def install(extra: str) -> None:
    """Installs again only when the dependencies have changed, or the folder has moved."""
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    wanted = hashlib.sha256(f"{ROOT}{requirements}{project}".encode()).hexdigest()
    stamp = VENV / f"installed{extra}"
    if not (shutil.which("python", path=PROGRAMS) and shutil.which("pip", path=PROGRAMS)):
        _make_venv()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    [torch] = re.findall(r"^torch==(\S+)", requirements, re.MULTILINE)
    packages = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    if not any(VENV.glob(f"{packages}/torch-{torch}[+.]*dist-info")):
        _install_torch(torch)
    say(f"Installing ReAct UI and its packages into {VENV}.")
    _call(*PIP, "install", "--editable", f"{ROOT}{extra}")
    stamp.write_text(wanted)


def _make_venv() -> None:
    python = machine.supported_python()
    if python != sys.executable:  # start again in it, since it is what must suit the machine
        raise SystemExit(subprocess.call([python, *sys.argv]))
    machine.check_system()
    _call(python, "-I", "-m", "venv", "--clear", str(VENV))


def _install_torch(version: str) -> None:
    """Left to itself, pip takes PyPI's build: for CUDA on Linux, and for the CPU on Windows."""
    build = machine.torch_build()
    say(
        f"This downloads torch {build.description} (about {build.gigabytes:g} GB) and other"
        f" packages ({_OTHER_PACKAGES_GIGABYTES} GB).\nThe default model is 6.2 GB more, when it is"
        " first used, and a CPU keeps a 3.1 GB copy of it."
    )
    if build.variant is None:
        return
    torch = (*PIP, "install", "--no-deps", f"torch=={version}+{build.variant}")
    # A mirror or folder that pip is set up to use comes first.
    is_near = output_of(*torch, "--dry-run") is not None
    index = () if is_near else ("--index-url", f"{_TORCH_INDEX}/{build.variant}")
    if subprocess.call([*torch, *index], stdout=sys.stderr):
        other = machine.LINUX_CUDA if build.variant == "cpu" else machine.WINDOWS_CPU
        say(
            f"That build could not be had, so this takes PyPI's, {other.description} (about"
            f" {other.gigabytes:g} GB). It runs without a GPU too. Press Ctrl-C to stop."
        )


def _install_chromium() -> None:
    if shutil.which("chromium"):
        return
    is_debian = Path("/etc/debian_version").is_file()
    if is_debian and os.geteuid() == 0 and "Ubuntu" not in Path("/etc/os-release").read_text():
        _call("apt-get", "update", "-qq")
        _call("apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium")
    else:
        _call(PYTHON, "-I", "-m", "playwright", "install", "chromium")


def _call(*command: str) -> None:
    """Its output goes to stderr, so that `./run ask --json > run.json` holds only the run."""
    if subprocess.call(command, stdout=sys.stderr):
        raise CannotInstall("The install stopped, for the reason above. Run this again to go on.")


def _become(program: str, arguments: list[str]) -> NoReturn:
    command = [str(PROGRAMS / program), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the program too
    raise SystemExit(subprocess.call(command))


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except CannotInstall as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        sys.exit(130)
