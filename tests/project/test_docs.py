import re
import shlex
from pathlib import Path

import pytest

from react_ui.cli.command import _parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = "\n".join(blocks(page, "(?:sh|bash)")).replace("\\\n", "").splitlines()
    found = (
        re.match(r"(?:\w+=\S+ )*(?:react-ui|\./run)(?! test| lint)([^>&|]*)", line)
        for line in lines
    )
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch, small_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("react_ui.load_model", lambda *_, **options: small_model)
    namespace = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), namespace)


@pytest.mark.parametrize(
    "arguments", [each for page in PAGES for each in commands(page)], ids=" ".join
)
def test_commands_are_real(arguments):
    assert _parser().parse_args(arguments).command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
