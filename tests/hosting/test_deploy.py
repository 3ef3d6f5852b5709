import base64
import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from huggingface_hub import constants
from refusals import refused
from stand_in import serving

from react_ui.cli import deploy as module
from react_ui.cli.command import main
from react_ui.cli.deploy import deploy
from react_ui.cli.space_files import app_files

ROOT = Path(__file__).parents[2]


class Hub:
    def __init__(self):
        self.files, self.calls, self.refusal = None, {}, None

    def __call__(self, exchange):
        path = exchange.path.partition("?")[0].removeprefix("/api/")
        path = path.removeprefix("spaces/ada/demo/")
        sent = [json.loads(line) for line in exchange.body.splitlines()]
        self.calls[path] = sent[0] if sent else None
        if self.refusal:
            return exchange.reply({"error": "Not for you"}, self.refusal)
        if path == "repos/create":
            existed = self.files is not None
            self.files = self.files or {".gitattributes": b"", "README.md": b""}
            return exchange.reply({"url": f"{self.url}/spaces/ada/demo"}, 409 if existed else 200)
        if path == "tree/main":
            rows = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files]
            return exchange.reply(rows)
        if path == "preupload/main":
            regular = {"uploadMode": "regular", "shouldIgnore": False}
            return exchange.reply({"files": [file | regular for file in sent[0]["files"]]})
        if path == "commit/main":
            for line in sent[1:]:
                if line["key"] == "deletedFile":
                    del self.files[line["value"]["path"]]
                else:
                    self.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            commit = f"{self.url}/spaces/ada/demo/commit/1"
            return exchange.reply({"commitUrl": commit, "commitOid": "1"})
        exchange.reply({"stage": "BUILDING"})


@pytest.fixture
def hub(monkeypatch):
    stand_in = Hub()
    with serving(stand_in) as stand_in.url:
        monkeypatch.setattr(constants, "ENDPOINT", stand_in.url)
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        yield stand_in


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The package alone, somewhere else."""
    shutil.copytree(ROOT / "react_ui", tmp_path / "react_ui")
    monkeypatch.setattr("react_ui.cli.space_files.PACKAGE", tmp_path / "react_ui")
    return tmp_path


def test_a_new_space_gets_the_hardware_that_a_free_account_may_use(hub):
    said = deploy("ada/demo")
    assert f"{hub.url}/spaces/ada/demo" in said
    created = hub.calls["repos/create"]
    assert (created["sdk"], created["hardware"]) == ("gradio", "zero-a10g")
    assert hub.files == app_files() | {".gitattributes": b""}
    assert hub.files["app.py"] == (ROOT / "app.py").read_bytes()
    assert not {"settings", "hardware"} & hub.calls.keys()


def test_updates_a_space_and_removes_only_its_own_stale_files(hub):
    hub.files = {"react_ui/gone.py": b"", "react_ui/run.py": b"old", "my_tools.py": b"mine"}
    said = deploy("ada/demo", hardware="l4x1", private=True)
    assert "removed 1" in said and "still holds my_tools.py" in said
    assert hub.files == app_files() | {"my_tools.py": b"mine"}
    assert hub.calls["hardware"] == {"flavor": "l4x1"}
    assert list(hub.calls).index("settings") < list(hub.calls).index("commit/main")


SHOP = """\
import openpyxl, pydantic, prices

KEYS = "keys.env"

def price(item: str) -> str:
    return prices.CURRENCY + open("data/prices.txt").read()
"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    (folder / "data").mkdir(parents=True)
    texts = {"shop.py": SHOP, "prices.py": "CURRENCY = '$'", "data/prices.txt": "7"}
    for name, text in (texts | {"keys.env": "private", "data/.keys": "private"}).items():
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    sys.modules.pop("prices", None)


@pytest.mark.parametrize("data", ["data", "data/prices.txt"])
def test_the_space_runs_the_named_tools_and_model(hub, shop, tmp_path, capsys, data):
    flags = ["--tools", "shop.py", "--include", "prices.py", "--include", data]
    assert main(["deploy", "ada/demo", "--model", "ada/small", *flags]) == 0
    assert "mentions keys.env, which is left out" in capsys.readouterr().out
    assert b"private" not in hub.files.values()
    added = hub.files["requirements.txt"].removeprefix(app_files()["requirements.txt"])
    assert added.decode() == f"openpyxl<={metadata.version('openpyxl')}\n"
    space = tmp_path / "space"
    for name, content in hub.files.items():
        (space / name).parent.mkdir(parents=True, exist_ok=True)
        (space / name).write_bytes(content)
    (space / "react_ui/ui/__init__.py").write_text(
        "from react_ui.agent.startup import tools_for\n"
        "def serve(config): print(config.model, tools_for(config)[-1].call({'item': 'a'}, None))"
    )
    assert subprocess.check_output([sys.executable, "app.py"], cwd=space) == b"ada/small $7\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("deploy ada/demo --tools shop.py", "add --include"),
        ("--tools shop.py deploy ada/demo", "add --include"),
        ("deploy ada/demo --tools missing.py", "missing.py"),
        ("deploy ada/demo --include missing.csv", "missing.csv"),
        ("deploy ada/demo --include calendar.py", "Rename"),
        ("deploy ada/demo --model data", "hub name"),
        ("--auth class:word deploy ada/demo", "REACT_UI_AUTH"),
    ],
)
def test_nothing_that_was_asked_for_is_silently_left_out(hub, shop, capsys, arguments, cause):
    (shop / "calendar.py").touch()
    assert main(arguments.split()) == 1
    assert cause in capsys.readouterr().err and not hub.calls


def test_leaves_another_app_alone(hub):
    hub.files = {"app.py": b"theirs"}
    with refused("name_taken"):
        deploy("ada/demo", private=True)
    assert list(hub.calls) == ["repos/create", "tree/main"]


def test_a_dry_run_lists_the_files_and_sends_nothing(hub):
    assert "\n  react_ui/agent/loop.py\n" in deploy("ada/demo", dry_run=True)
    assert not hub.calls


def test_what_lies_nearby_is_not_uploaded(copy):
    for name in ("README.md", "app.py", "requirements.txt", "spaces_config.yaml"):
        shutil.copy(ROOT / name, copy)
    before = app_files()
    for name in (".env", "run.json", "notes.py", "react_ui/.keys.json", "react_ui/marks.csv"):
        (copy / name).write_text("private")
    assert app_files() == before


def test_every_file_of_the_package_is_uploaded():
    unneeded = (".pyc", ".ts")  # the scripts' types are only for the linter
    found = (path for path in (ROOT / "react_ui").rglob("[!.]*.*") if path.suffix not in unneeded)
    assert {path.relative_to(ROOT).as_posix() for path in found} <= app_files().keys()


def test_an_installed_wheel_makes_the_other_files_from_its_metadata(copy, monkeypatch):
    readme = "---\nemoji: 🧭\nsdk: gradio\n---\n\n# ReAct UI\n"
    (copy / "METADATA").write_text(
        f'Name: react-ui\nRequires-Dist: gradio==6\nRequires-Dist: mcp; extra == "mcp"\n\n{readme}',
        encoding="utf-8",
    )
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(copy))
    files = app_files()
    assert files["README.md"].decode() == readme
    assert files["requirements.txt"] == b"gradio==6\n"
    assert yaml.safe_load(files["spaces_config.yaml"]) == {"emoji": "🧭", "sdk": "gradio"}
    assert files["app.py"].decode() in (ROOT / "app.py").read_text()


@pytest.mark.parametrize(("status", "advice"), [(401, "HF_TOKEN"), (402, "for you.*free")])
def test_a_refusal_is_explained(hub, status, advice):
    hub.refusal = status
    with refused("unavailable", advice):
        deploy("ada/demo")


def test_mistakes_are_caught_before_anything_is_sent(hub, monkeypatch):
    for name in ("demo", "ada/my demo", "a/b/c", ""):
        with refused("invalid", "OWNER/NAME"):
            deploy(name)
    with refused("not_found", "zero-a10g"):
        deploy("ada/demo", hardware="fast")
    monkeypatch.setattr(module, "get_token", lambda: None)
    with refused("unavailable", "HF_TOKEN"):
        deploy("ada/demo")
    assert not hub.calls
