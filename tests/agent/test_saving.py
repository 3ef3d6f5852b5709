import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Agent, InputError, Run, ScriptedModel

TURNS = ["Action: code_interpreter\nAction Input: 名 = 2 ** 70", "Final Answer: 很大"]
RUN = Agent(ScriptedModel(TURNS)).run("多大？")


def test_a_saved_run_loads_whole_but_for_the_sandbox(tmp_path):
    RUN.save(tmp_path / "run.json")
    loaded = Run.load(tmp_path / "run.json")
    assert loaded == RUN
    assert RUN.steps[0].memory.value and loaded.steps[0].memory.value is None


def test_half_a_character_does_not_spoil_a_run():
    def broken() -> str:
        """Breaks."""
        return "a\ud800"

    run = Agent(ScriptedModel(["Action: broken()", "Final Answer: x"]), [broken]).run("b\udcff")
    assert Run.from_json(run.to_json()).steps[0].observation == "a?"


def test_format_1_opens():
    path = Path(__file__).with_name("format-1.json")
    assert json.loads(Run.load(path).to_json()) == json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer"),
        ({"format": "other"}, "not a run"),
        ({"steps": [{"memory": "AAAA"}]}, "damaged"),
        ({"steps": [{"sources": [{"title": "x", "url": "javascript:alert(1)"}]}]}, "damaged"),
        (
            {"summaries": [{"replaces": 9, "text": "", "tokens_before": 1, "tokens_after": 1}]},
            "missing",
        ),
    ],
)
def test_a_bad_file_gets_a_message(change, cause):
    with pytest.raises(InputError, match=cause):
        Run.from_json(json.dumps(json.loads(RUN.to_json()) | change))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, len(RUN.to_json()) - 1))
def test_a_file_cut_anywhere_is_reported(length):
    with pytest.raises(InputError):
        Run.from_json(RUN.to_json()[:length])
