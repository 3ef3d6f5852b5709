"""What this machine can run, and which build of torch suits it."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
import sysconfig
from typing import NamedTuple

PYTHONS = ("3.12", "3.13", "3.11", "3.14")  # those with wheels of all we need, the best tried first
_OLDEST_MACOS = 14
# The least that CUDA 13, for which torch is built, can use.
_OLDEST_COMPUTE_CAPABILITY = 7.5
_OLDEST_DRIVER = 580


class CannotInstall(Exception):
    """The message says why, and what to do."""


class TorchBuild(NamedTuple):
    description: str
    gigabytes: float  # to download
    variant: str | None = None  # its name at pytorch.org, if it is not the build on PyPI


LINUX_CUDA = TorchBuild("for NVIDIA GPUs", 3)
_LINUX_CPU = TorchBuild("for the CPU", 0.2, "cpu")
_WINDOWS_CUDA = TorchBuild("for NVIDIA GPUs", 1.9, "cu130")
WINDOWS_CPU = TorchBuild("for the CPU", 0.2)
_MAC = TorchBuild("for Apple silicon", 0.2)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def output_of(*command: str) -> str | None:
    """None if the program is missing or fails."""
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def check_system() -> None:
    if platform.system() == "Darwin":
        version = platform.mac_ver()[0]
        if platform.machine() != "arm64":
            raise CannotInstall(
                "torch is no longer made for Intel Macs. If this Mac has Apple silicon, install a"
                " Python that is made for it. Otherwise, use ReAct UI on a Hugging Face Space."
            )
        if int(version.partition(".")[0]) < _OLDEST_MACOS:
            raise CannotInstall(
                f"torch needs macOS {_OLDEST_MACOS} or later, and this is {version}."
            )
    if platform.system() == "Windows" and sysconfig.get_platform() != "win-amd64":
        raise CannotInstall("On Windows, ReAct UI needs the 64-bit Intel or AMD build of Python.")


def supported_python() -> str:
    """This Python if it will do, or else another on this machine."""
    running = platform.python_version().rpartition(".")[0]
    if running in PYTHONS:
        return sys.executable
    for version in PYTHONS:
        command = ["py", f"-{version}"] if platform.system() == "Windows" else [f"python{version}"]
        if found := output_of(*command, "-c", "import sys; print(sys.executable)"):
            return found
    raise CannotInstall(
        f"torch and transformers need Python {min(PYTHONS)} to {max(PYTHONS)}, and this machine has"
        f" {running}. Install version {PYTHONS[0]} from https://www.python.org/downloads/."
    )


def torch_build() -> TorchBuild:
    if platform.system() == "Darwin":
        return _MAC
    wanted = os.environ.get("REACT_UI_TORCH")
    if wanted and wanted not in ("cpu", "cuda"):
        raise CannotInstall(f'REACT_UI_TORCH may be cpu or cuda, and not "{wanted}".')
    cuda = wanted == "cuda" if wanted else _has_usable_gpu()
    if platform.system() == "Windows":
        return _WINDOWS_CUDA if cuda else WINDOWS_CPU
    return LINUX_CUDA if cuda else _LINUX_CPU


def _has_usable_gpu() -> bool:
    listed = output_of(
        "nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"
    )
    try:
        capability, driver = (listed or "").partition("\n")[0].split(",")
        old_gpu = float(capability) < _OLDEST_COMPUTE_CAPABILITY
        old_driver = int(driver.partition(".")[0]) < _OLDEST_DRIVER
    except ValueError:
        return False
    if old_gpu:
        say(f"This GPU is too old for torch (compute capability {capability}), so the CPU is used.")
    elif old_driver:
        say(
            f"The GPU's driver is older than version {_OLDEST_DRIVER}, so the CPU is used."
            " To use the GPU, update the driver, delete .venv and run this again."
        )
    return not (old_gpu or old_driver)
