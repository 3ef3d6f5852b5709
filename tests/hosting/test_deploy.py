import base64
import json
import shutil
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from huggingface_hub import constants
from stand_in import serving

from react_ui.cli import deploy as module
from react_ui.cli.deploy import app_files, deploy
from react_ui.errors import InputError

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
    monkeypatch.setattr(module, "_PACKAGE", tmp_path / "react_ui")
    return tmp_path


def test_creates_a_space(hub):
    said = deploy("ada/demo", hardware="zero-a10g")
    assert f"{hub.url}/spaces/ada/demo" in said
    created = hub.calls["repos/create"]
    assert (created["sdk"], created["hardware"]) == ("gradio", "zero-a10g")
    assert hub.files == app_files() | {".gitattributes": b""}
    assert hub.files["app.py"] == (ROOT / "app.py").read_bytes()
    assert "settings" not in hub.calls


def test_updates_a_space_and_removes_only_its_own_stale_files(hub):
    hub.files = {"react_ui/gone.py": b"", "react_ui/run.py": b"old", "my_tools.py": b"mine"}
    assert "removed 1" in deploy("ada/demo", hardware="l4x1", private=True)
    assert hub.files == app_files() | {"my_tools.py": b"mine"}
    assert hub.calls["hardware"] == {"flavor": "l4x1"}
    assert list(hub.calls).index("settings") < list(hub.calls).index("commit/main")


def test_leaves_another_app_alone(hub):
    hub.files = {"app.py": b"theirs"}
    with pytest.raises(InputError, match="another app"):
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
    found = (path for path in (ROOT / "react_ui").rglob("[!.]*.*") if path.suffix != ".pyc")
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


@pytest.mark.parametrize(("status", "advice"), [(401, "hf auth login"), (402, "Not for you")])
def test_a_refusal_is_explained(hub, status, advice):
    hub.refusal = status
    with pytest.raises(InputError, match=advice):
        deploy("ada/demo")


def test_mistakes_are_caught_before_anything_is_sent(hub, monkeypatch):
    for name in ("demo", "ada/my demo", "a/b/c", ""):
        with pytest.raises(InputError, match="OWNER/NAME"):
            deploy(name)
    with pytest.raises(InputError, match="zero-a10g"):
        deploy("ada/demo", hardware="fast")
    monkeypatch.setattr(module, "get_token", lambda: None)
    with pytest.raises(InputError, match="not logged in"):
        deploy("ada/demo")
    assert not hub.calls
