"""./run in a scratch copy, where stand-ins take the place of pip, nvidia-smi and the app."""

import ast
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = """\
case "$*" in *--dry-run*) exit "${NEAR:-1}" ;; esac
echo "$*" >> "$LOG"; echo "pip's progress"
case "$*" in *--index-url*) exit "${INDEX:-0}" ;; *--editable*) exit "${REST:-0}" ;; esac
"""

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def copy(tmp_path):
    copy = tmp_path / "my copy"
    shutil.copytree(ROOT / "launcher", copy / "launcher")
    for name in ("run", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    for name, text in {"python": PYTHON, "pip": "", "react-ui": 'echo "$2"; exit 3'}.items():
        program(copy / ".venv/bin" / name, text)
    program(tmp_path / "bin/python3", f'exec "{sys.executable}" "$@"')
    program(tmp_path / "bin/nvidia-smi", '[ -n "$GPU" ] && echo "$GPU"')
    return copy


@pytest.fixture
def run(copy, tmp_path):
    def run(**variables):
        (log := tmp_path / "log").write_text("")
        variables |= {"PATH": f"{tmp_path / 'bin'}:{os.defpath}", "LOG": str(log)}
        command = [copy / "run", "ask", "a  b"]
        ended = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
        return ended, log.read_text()

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's builds")
@pytest.mark.parametrize(
    ("variables", "asked_for", "said"),
    [
        ({}, "+cpu --index-url https://download.pytorch.org/whl/cpu\n", "CPU (about 0.2 GB)"),
        ({"NEAR": "0"}, "+cpu\n", "CPU"),
        ({"INDEX": "1"}, "+cpu", "takes PyPI's, for NVIDIA GPUs (about 3 GB)"),
        ({"GPU": "8.6, 580.65.06"}, None, "NVIDIA GPUs (about 3 GB)"),
        ({"GPU": "6.1, 580.65.06"}, "+cpu", "too old"),
        ({"GPU": "8.6, 550.10"}, "+cpu", "update the driver"),
        ({"GPU": "[N/A], 580.1"}, "+cpu", "CPU"),
        ({"GPU": "8.6, 580.65.06", "REACT_UI_TORCH": "cpu"}, "+cpu", "CPU"),
    ],
)
def test_torch_suits_the_machine_and_its_size_comes_first(run, variables, asked_for, said):
    ended, pip = run(**variables)
    assert (asked_for in pip) if asked_for else ("torch==" not in pip)
    assert said in ended.stderr
    assert ended.stderr.index(" GB") < ended.stderr.index("pip's progress")
    assert (ended.stdout, ended.returncode) == ("a  b\n", 3)


def test_it_installs_again_only_after_a_failure_or_a_change(run, copy):
    ended, _ = run(REST="1")
    assert ended.returncode == 1 and "Run this again" in ended.stderr and not ended.stdout
    assert "--editable" in run()[1]
    assert run()[1] == ""
    (copy / ".venv/lib/python3.12/site-packages/torch-2.0.0+cpu.dist-info").mkdir(parents=True)
    (copy / "requirements.txt").write_text("torch==2.0.0\n")
    [install] = run()[1].splitlines()
    assert "--editable" in install


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "launcher")
    return importlib.import_module("machine")


@pytest.mark.parametrize(
    ("system", "chip", "version", "cause"),
    [
        ("Darwin", "x86_64", "15.1", "Intel"),
        ("Darwin", "arm64", "13.6", "macOS 14"),
        ("Windows", "ARM64", "", "64-bit Intel or AMD"),
    ],
)
def test_a_system_without_torch_is_refused(machine, monkeypatch, system, chip, version, cause):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: chip)
    monkeypatch.setattr("platform.mac_ver", lambda: (version,))
    monkeypatch.setattr("sysconfig.get_platform", lambda: "win-arm64")
    with pytest.raises(machine.CannotInstall, match=cause):
        machine.check_system()


@pytest.mark.parametrize("version", ["3.9.6", "3.15.0"])
def test_another_python_is_looked_for(machine, monkeypatch, tmp_path, version):
    monkeypatch.setattr("platform.python_version", lambda: version)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(machine.CannotInstall, match=r"need Python 3\.11 to 3\.14"):
        machine.supported_python()
    program(tmp_path / "python3.13", "echo /its/python")
    assert machine.supported_python() == "/its/python"


def test_an_old_python_can_read_the_launcher():
    for file in (ROOT / "launcher").glob("*.py"):
        ast.parse(file.read_text(encoding="utf-8"), feature_version=(3, 8))


def test_lint_installs_its_own_tools_and_stops_at_the_first_fault(copy, tmp_path, run):
    assert "lint]" not in run()[1]
    for name in ("ruff", "lint-imports", "deno", "mypy"):
        program(copy / ".venv/bin" / name, f"echo {name}; [ {name} != deno ]")
    variables = {"PATH": f"{tmp_path / 'bin'}:{os.defpath}", "LOG": str(tmp_path / "log")}
    ended = subprocess.run([copy / "run", "lint"], env=variables, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.split()) == (1, ["ruff", "ruff", "lint-imports", "deno"])
    assert "[dev,lint]" in (tmp_path / "log").read_text()
