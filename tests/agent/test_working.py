from dataclasses import replace

import pytest

from react_ui import Agent, Run, ScriptedModel
from react_ui.events import Wrote
from react_ui.explain.export import export_html

CHOICE = "Thought: This is a story problem.\nAction: check_sums\nAction Input: {}"
WORKING = "Tickets: 3 * $12 = $30\n\nIn all: $30 + $8 = $38\n\nYou pay $\\boxed{\\$38}$ ."
PLAIN = "Tickets: 3 * $12 = $30\nIn all: $30 + $8 = $38\nYou pay $38."


class Listening(ScriptedModel):
    def generate(self, request):
        self.request = request
        return super().generate(request)


@pytest.mark.parametrize("story", ["", "I go to the cinema with two friends. " * 5])
def test_the_working_is_written_as_with_no_tools_and_then_checked(story):
    question = f"{story}What do I pay?"
    model = ScriptedModel([CHOICE, WORKING, "Final Answer: $44", "alone"])
    earlier = Run(question="I am Noor.", answer="Hello, Noor.")
    events = list(Agent(model).stream(question, history=[earlier]))
    run = events[-1].run
    step = run.steps[0]
    Agent(model).run(question, history=[earlier], tools=())

    assert [step.prompt, step.working_prompt, run.steps[1].prompt] == model.prompts[:3]
    told = " Solve problems step by step."
    assert (told in step.working_prompt) == (not story)
    assert step.working_prompt.replace(told, "") == model.prompts[3]
    assert step.thought == f"This is a story problem.\n{PLAIN}"
    assert step.text == f"{CHOICE}\n\n{WORKING}"
    assert (
        "".join(e.text for e in events if isinstance(e, Wrote) and e.part == "thought")
        == step.thought
    )
    assert step.observation.endswith("36 + 8 = 44\nYou pay $44.")
    assert f"{PLAIN}\nAction: check_sums" in model.prompts[2]
    assert Run.from_json(run.to_json()) == run
    assert "on a blank page" in export_html(run)


def test_a_thought_that_holds_sums_needs_no_blank_page():
    model = ScriptedModel(["Thought: So 6 * 7 = 41.\nAction: check_sums()", "Final Answer: 42"])
    step = Agent(model).run("How many?").steps[0]
    assert "6 * 7 = 42" in step.observation and not step.working_prompt


def test_a_blank_page_never_hides_an_earlier_result():
    turns = ["Action: calculator\nAction Input: 6 * 7", CHOICE, "Final Answer: 42"]
    step = Agent(ScriptedModel(turns)).run("How many?").steps[1]
    assert step.status == "tool_error" and not step.working_prompt


def test_a_wasted_blank_page_cannot_be_asked_for_again():
    model = Listening([CHOICE, "It is 9.", "Final Answer: 9"])
    run = Agent(model).run("How many?")
    assert "no sum to check" in run.steps[0].observation
    assert "check_sums" not in model.request.grammar and "calculator" in model.request.grammar


def test_a_line_that_was_cut_off_is_not_checked():
    class Cutting(ScriptedModel):
        def generate(self, request):
            for chunk in super().generate(request):
                yield replace(chunk, cut_off=not request.stop)

    run = Agent(Cutting([CHOICE, "2 + 3 = 5\n5 * 100 = 5", "Final Answer: 500"])).run("How many?")
    assert run.steps[0].observation == "These sums are right:\n2 + 3 = 5"


def test_it_is_not_offered_beside_a_file(tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    run = Agent(ScriptedModel(["Final Answer: 1"])).run("Sum?", files=[tmp_path / "a.csv"])
    assert "query_table" in run.tools and "check_sums" not in run.tools


@pytest.mark.parametrize("limit", [16, 1024])
def test_long_working_is_summarised_and_its_result_stays(limit):
    model = ScriptedModel([CHOICE, WORKING, *["Added up."] * (limit < 1024), "Final Answer: $44"])
    run = Agent(model).run("What do I pay?", scratchpad_tokens=limit)
    assert len(run.summaries) == (limit < 1024)
    assert ("Tickets: 3 * $12" in model.prompts[-1]) == (limit == 1024)
    assert run.answer == "$44" and "36 + 8 = 44" in model.prompts[-1]


def test_new_working_is_no_repeat():
    turns = [f"Thought: So {n} * 7 = 41.\nAction: check_sums()" for n in (5, 6, 6)]
    run = Agent(ScriptedModel([*turns, "Final Answer: 42"])).run("How many?")
    assert [step.status for step in run.steps] == ["done", "done", "repeated", "answered"]
