import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from refusals import refused

from react_ui import Agent, Run, ScriptedModel, Step

TURNS = ["Action: code_interpreter\nAction Input: 名 = 2 ** 70", "Final Answer: 很大"]
RUN = Agent(ScriptedModel(TURNS)).run("多大？")
DONE = {"status": "done", "tool": "look", "observation": "4"}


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


def test_a_step_is_saved_flat_and_a_failure_as_its_message():
    step = Step(**DONE, odds={None: 0.25, "look": 0.75})
    run = Run(question="?", steps=(step,)).failed("too_long", "Shorten it.")
    saved = json.loads(run.to_json())
    assert holds(saved["steps"][0], DONE | {"odds": {"": 0.25, "look": 0.75}, "answer": None})
    assert saved["error"] == "Shorten it." and not {"state", "failure"} & {
        *saved,
        *saved["steps"][0],
    }
    assert Run.from_json(run.to_json()) == run


@pytest.mark.parametrize("change", [{"status": "ready"}, {"thougt": "Hm."}, {"tokens": "many"}])
def test_a_change_with_a_wrong_name_or_type_is_refused(change):
    with pytest.raises(ValidationError):
        RUN.with_last(**change)


@pytest.mark.parametrize(
    ("depth", "status"), [(20, "done"), (200, "malformed"), (300, "malformed")]
)
def test_no_input_is_nested_too_deeply_to_save(depth, status):
    def take(data: list) -> None:
        """Takes a list."""

    turns = [f"Action: take(data={'[' * depth}{']' * depth})", "Final Answer: x"]
    run = Agent(ScriptedModel(turns), [take], dialect="call").run("?")
    assert Run.from_json(run.to_json()).steps[0].status == status


def holds(saved, old):
    if isinstance(old, dict):
        return all(holds(saved[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(saved) == len(old) and all(map(holds, saved, old))
    return saved == old


@pytest.mark.parametrize("name", ["format-1.json", "format-1-checked-sums.json"])
def test_format_1_opens_whole_and_can_be_followed_up(name):
    path = Path(__file__).with_name(name)
    run, old = Run.load(path), json.loads(path.read_text(encoding="utf-8"))
    assert holds(json.loads(run.to_json()), old | {"version": 2})
    model = ScriptedModel(["Final Answer: Yes."])
    assert Agent(model).run("Sure?", history=[run]).answer == "Yes."
    assert run.answer in model.prompts[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, None),
        ({"steps": [DONE | {"memory": "AAAA"}]}, "memory"),
        ({"steps": [DONE | {"sources": [{"title": "x", "url": "javascript:alert(1)"}]}]}, "url"),
        ({"steps": [DONE | {"status": "answered", "answer": "4"}]}, "tool"),
        ({"steps": [DONE | {"status": ["done"]}]}, "status"),
        ({"error": 7}, "error"),
        (
            {"summaries": [{"replaces": 9, "text": "", "tokens_before": 1, "tokens_after": 1}]},
            "missing",
        ),
    ],
)
def test_a_bad_file_gets_a_message(change, cause):
    with refused("unreadable", cause):
        Run.from_json(json.dumps(json.loads(RUN.to_json()) | change))


def test_a_newer_format_is_told_apart_from_damage():
    with refused("newer_format"):
        Run.from_json(json.dumps(json.loads(RUN.to_json()) | {"version": 3}))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, len(RUN.to_json()) - 1))
def test_a_file_cut_anywhere_is_reported(length):
    with refused("unreadable"):
        Run.from_json(RUN.to_json()[:length])
