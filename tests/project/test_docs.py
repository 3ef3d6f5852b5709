"""Each page is followed from top to bottom, as after the README's install, on a scripted model."""

import os
import re
import shlex
import sys
from pathlib import Path

import gradio as gr
import pytest

from react_ui import ScriptedModel
from react_ui.agent.startup import tools_for
from react_ui.cli import command
from react_ui.ui import serve

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
SAVED_AS = re.compile(r"Save \w+ as `(\w+\.py)`\.\n\n$")
IN_A_VENV = re.compile(r"\.?\w+/bin/([\w-]+)")
NOT_ON_THE_PATH = {"react-ui", "hf", "python", "pip", "pytest"}
FROM_ELSEWHERE = {"python3", "python3.12", "export", "sed", "vllm"}


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def split(line):
    """A command's words, without the variables before it, and the file that it writes to."""
    words = shlex.split(line.removesuffix(" &"), comments=True)
    while words and re.match(r"\w+=", words[0]):
        words.pop(0)
    return (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)


def resolve(program, *arguments):
    """Gives the options if it is the app's own command, and None for any other that exists."""
    if program == "./run" and arguments[:1] in (("test",), ("lint",)):
        assert all((ROOT / each).exists() for each in arguments if each.startswith("tests/"))
    elif program == "./run":
        return command._parser().parse_args(arguments)
    elif installed := IN_A_VENV.fullmatch(program):
        assert Path(sys.executable).with_name(installed[1]).exists()
        if installed[1] == "python":
            assert Path(arguments[0]).is_file()
    else:
        assert program in FROM_ELSEWHERE, f"{program} is not there after ./run"
    return None


def carry_out(line, capsys):
    words, output = split(line)
    if not words or not (options := resolve(*words)):
        return
    if options.command is command._deploy:
        words.append("--dry-run")
    if options.command is command._record_tour:
        return  # it needs a model that can show each lesson
    if options.command is command._eval and "sets" in options.questions.parts:
        return  # a benchmark, whose set may not be in the repository
    capsys.readouterr()
    status, printed = command.main(words[1:]), capsys.readouterr()
    assert status == 0, f"{line}: {printed.err}"
    if output:
        Path(output).write_text(printed.out, encoding="utf-8")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder like the repository's, in which nothing waits for a visitor or calls a server."""
    for name in ("benchmarks", "docs", "react_ui"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for name in filter(lambda name: name.startswith("REACT_UI_"), list(os.environ)):
        monkeypatch.delenv(name)

    def scripted(*_, **options):
        return ScriptedModel(lambda prompt: "Final Answer: 391")

    def serve_or_check(config, **options):
        """An example with its own model is served. A command only has its tools loaded."""
        if options:
            return serve(config, **options)
        tools_for(config.model_copy(update={"mcp": ()}))

    launched, launch = [], gr.Blocks.launch

    def launch_and_go_on(app, **options):
        launched.append(app)
        return launch(app, **options | {"prevent_thread_lock": True, "quiet": True})

    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setattr("react_ui.load_model", scripted)
    monkeypatch.setattr(command, "model_for", scripted)
    monkeypatch.setattr("react_ui.ui.serve", serve_or_check)
    monkeypatch.setattr(gr.Blocks, "launch", launch_and_go_on)
    yield
    for app in launched:
        app.close(verbose=False)


@every_page
def test_examples_and_commands_work_in_order(page, checkout, capsys):
    namespace = {"__name__": "example"}
    for block in BLOCK.finditer(text := text_of(page)):
        language, code = block.groups()
        if language == "python":
            if saved := SAVED_AS.search(text[: block.start()]):
                Path(saved[1]).write_text(code, encoding="utf-8")
            exec(compile(code, page.name, "exec"), namespace)
        elif language in ("sh", "bash"):
            for line in code.replace("\\\n", "").splitlines():
                carry_out(line, capsys)


@every_page
def test_commands_in_sentences_exist(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for span in re.findall(r"`([^`\n]+ [^`\n]+)`", prose_of(page)):
        program = span.split()[0]
        if program in {"./run", *NOT_ON_THE_PATH} or IN_A_VENV.fullmatch(program):
            resolve(*split(span)[0])


@every_page
def test_the_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:react_ui|tests|benchmarks|docs)/[\w/.-]*)`", prose_of(page))
    assert [path for path in named if not (ROOT / path).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", text_of(ROOT / "README.md")))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}
