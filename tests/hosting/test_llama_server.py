"""Against llama.cpp's own server. It needs `llama-server` on the PATH, and the path of a GGUF file
of SmolLM2-135M-Instruct in LLAMA_ARG_MODEL."""

import os
import shutil
from dataclasses import replace

import pytest
from stand_in import running

from react_ui import Agent
from react_ui.dialects.formats import DIALECTS
from react_ui.dialects.turn import turn_grammar
from react_ui.models.protocol import Request
from react_ui.models.server import ServerModel
from react_ui.tools.builtin import default_tools, file_tools
from react_ui.tools.external.foreign import tool_from_schema

pytestmark = pytest.mark.skipif(
    not (shutil.which("llama-server") and os.environ.get("LLAMA_ARG_MODEL")),
    reason="needs llama-server and LLAMA_ARG_MODEL",
)

COMMAND = ["llama-server", "--ctx-size", "3072", "--threads", "1", "--jinja"]
ASK = Request([{"role": "user", "content": "What is the capital of France?"}], 8)
ALWAYS_THINKS = r"""{%- for m in messages -%}
{{ '<|im_start|>' + m.role + '\n' }}
{%- if m.reasoning_content %}{{ '<think>\n' + m.reasoning_content + '\n</think>\n' }}{% endif -%}
{{ m.content + '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n<think>\n' }}{% endif %}"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with running(COMMAND, tmp_path_factory.mktemp("llama") / "log") as url:
        yield ServerModel(url)


def written(model, request):
    chunks = list(model.generate(request))
    reasoning, text = ("".join(getattr(c, part) for c in chunks) for part in ("reasoning", "text"))
    return reasoning, text, [notice for chunk in chunks for notice in chunk.notices]


def test_reports_its_context(model):
    assert 2900 < model.context_tokens < 3072


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_grammar_for_many_large_tools_is_within_its_limits(model, dialect):
    fields = {f"field_{n}": {"type": ("string", "array", "number")[n % 3]} for n in range(30)}
    schema = {"properties": fields, "required": list(fields)[:15]}
    many = [tool_from_schema(f"tool-{n}", "", schema, print) for n in range(60)]
    grammar = turn_grammar(DIALECTS[dialect], [*default_tools(), *file_tools(), *many])
    _, text, notices = written(model, replace(ASK, grammar=grammar))
    assert text.startswith("Thought: ") and not notices


def test_a_grammar_past_its_limits_is_seen_to_be_lost(model):
    grammar = 'root ::= "Thought: " (([a-z]{0,100} " "){0,100} "."){0,100}'
    assert written(model, replace(ASK, grammar=grammar))[2] == ["no_grammar"]


@pytest.mark.parametrize("dialect", ["call", "native"])
def test_a_run_ends_with_no_fault(model, dialect):
    run = Agent(model).run("What is 37 * 41?", dialect=dialect, max_iterations=1)
    assert run.failure is None and run.steps[0].text and not run.steps[0].notices


def test_a_template_that_always_reasons(tmp_path):
    with running([*COMMAND, "--chat-template", ALWAYS_THINKS], tmp_path / "log") as url:
        model = ServerModel(url)
        assert written(model, replace(ASK, grammar='root ::= "Paris"'))[2] == ["no_grammar"]
        story = [{"role": "user", "content": "Tell a long story.", "reasons": True}]
        reasoning, text, _ = written(model, Request(story, 24, reasoning_tokens=6))
        assert 0 < len(reasoning.split()) <= 6 and text.strip()
