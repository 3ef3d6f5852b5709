import asyncio
import functools
import threading

import pytest
from langchain_core.tools import BaseTool, StructuredTool, tool
from langchain_core.tools import Tool as OneStringTool

from react_ui import Agent, ScriptedModel
from react_ui.errors import InputError
from react_ui.tools.external.plugins import as_tool, load_tools
from react_ui.tools.tool import ToolContext, ToolError


def repeat(word: str, times: int = 2) -> str:
    """Repeats a word.

    More for programmers.
    """
    return word * times


async def repeat_later(word: str, times: int = 2) -> str:
    """Repeats a word."""
    await asyncio.sleep(0)
    return word * times


class Repeat(BaseTool):
    name: str = "Repeat word"
    description: str = "Repeats a word."

    def _run(self, word: str, times: int = 2) -> str:
        return word * times


SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string"}, "times": {"type": "integer"}},
    "required": ["word"],
}
FORMS = {
    "function": repeat,
    "async": repeat_later,
    "cached": functools.cache(repeat),
    "langchain": tool(repeat),
    "langchain async": tool(repeat_later),
    "langchain class": Repeat(),
    "langchain schema": StructuredTool(
        name="repeat", description="Repeats a word.", args_schema=SCHEMA, func=repeat
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_becomes_the_same_tool(use, form):
    made = as_tool(FORMS[form])
    assert as_tool(made) is made and made.name.isidentifier()
    assert made.description == "Repeats a word."
    assert (list(made.parameters), made.required) == (["word", "times"], ("word",))
    assert use(made, word=7, times="3").text == "777"
    assert use(made, word="a").text == "aa"
    assert use(made, times=1).text == "Error: word: Field required"
    assert "times: Input should be a valid" in use(made, word="a", times="many").text
    assert "colour" in use(made, word="a", colour="red").text


def test_langchains_one_string_tool(use):
    made = as_tool(OneStringTool(name="shout", description="Shouts.", func=str.upper))
    assert use(made, **{made.text_parameter: "hi"}).text == "HI"


def test_the_agent_takes_a_langchain_tool_as_it_is():
    model = ScriptedModel(['Action: repeat(word="ha", times=3)', "Final Answer: hahaha"])
    assert Agent(model, tools=[tool(repeat)]).run("Laugh.").steps[0].observation == "hahaha"


def test_stop_cancels_an_async_tool():
    context, cleaned_up = ToolContext(), threading.Event()

    async def wait() -> None:
        try:
            context.cancelled.set()
            await asyncio.sleep(60)
        finally:
            cleaned_up.set()

    with pytest.raises(ToolError, match="stopped"):
        as_tool(wait).call({}, context)
    assert cleaned_up.is_set()


def takes_a_thread(thread: threading.Thread) -> None: ...


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        ("calculator", "named function"),
        (lambda x: x, "named function"),
        (Repeat, "named function"),
        (takes_a_thread, "takes_a_thread"),
    ],
)
def test_what_cannot_be_a_tool(thing, cause):
    with pytest.raises(InputError, match=cause):
        as_tool(thing)


def test_a_file_gives_its_own_public_functions(tmp_path, use, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "restored after the test")
    (tmp_path / "plugin_neighbour.py").write_text("RATE = 3")
    (tmp_path / "my tools.py").write_text(
        "from __future__ import annotations\n"
        "from dataclasses import dataclass\n"
        "from os.path import join\n"
        "from langchain_core.tools import tool\n"
        "from plugin_neighbour import RATE\n"
        "@dataclass\nclass Box:\n    width: int\n"
        "def _helper(): ...\n"
        "def price(box: Box) -> int:\n    return box.width * RATE\n"
        "@tool\ndef greet(name: str) -> str:\n    '问好。'\n    return name\n"
        "def main(): ...\n"
        "if __name__ == '__main__':\n    raise SystemExit\n",
        encoding="utf-8-sig",
    )
    price, greet = load_tools(tmp_path / "my tools.py")
    assert use(price, box={"width": 2}).text == "6"
    assert greet.description == "问好。"


def test_all_chooses_the_tools(tmp_path):
    (tmp_path / "chosen.py").write_text("__all__ = ['b']\ndef a(): ...\ndef b(): ...")
    assert [each.name for each in load_tools(tmp_path / "chosen.py")] == ["b"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "no tools file"),
        ("x = 1", "no public function"),
        ("def f(:", "SyntaxError.*line 1"),
        ("\nimport not_installed_anywhere", "line 2: ModuleNotFoundError"),
        ("def f(*words): ...", "named parameters"),
        ("def f(x: 'Missing'): ...", "Missing"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, source, cause):
    if source:
        (tmp_path / "bad.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        load_tools(tmp_path / "bad.py")
