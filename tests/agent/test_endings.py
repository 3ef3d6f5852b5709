import pytest

from react_ui import Agent, Run, ScriptedModel
from react_ui.explain.export import export_html
from react_ui.explain.wording import CAUTIONS
from react_ui.models.protocol import Chunk

ADD, BREAK = 'Action: calculator("1 + 1")', 'Action: calculator("1 / 0")'
GUESS, HALF = "Final Answer: About 12.", "Final Answer: The town has 12…"


class Cutting(ScriptedModel):
    """A turn that ends in "…" reaches the token limit there."""

    def generate(self, request):
        text = "".join(chunk.text for chunk in super().generate(request))
        yield Chunk(text.removesuffix("…"), cut_off=text.endswith("…"))


@pytest.mark.parametrize(
    ("turns", "limit", "outcome", "cautions"),
    [
        ([GUESS], 9, "answered", ()),
        ([BREAK, ADD, GUESS], 9, "answered", ()),
        (["Action: calculator(digits=2)", GUESS], 9, "answered", ("tools_failed",)),
        (["Thought: So on…", GUESS], 9, "answered", ()),
        ([HALF], 9, "cut_off", ("cut_off",)),
        ([BREAK, GUESS], 9, "answered", ("tools_failed",)),
        ([ADD, GUESS], 1, "step_limit", ("step_limit",)),
        ([ADD, ADD, ADD, GUESS], 9, "stuck", ("stuck",)),
        (["Thought: Hmm."] * 2 + [GUESS], 9, "stuck", ("stuck", "tools_failed")),
        ([BREAK, HALF], 1, "step_limit", ("step_limit", "cut_off", "tools_failed")),
    ],
)
def test_an_ending_is_true_in_the_run_its_file_and_its_page(turns, limit, outcome, cautions):
    run = Run.from_json(Agent(Cutting(turns)).run("How many?", max_iterations=limit).to_json())
    assert (run.outcome, run.cautions) == (outcome, cautions)
    page = export_html(run)
    assert {caution for caution, words in CAUTIONS.items() if words in page} == set(cautions)
    assert ("ran out of steps" in page) == (outcome == "step_limit")
    assert list(Agent(ScriptedModel([])).resume(run))[-1].run == run


def test_an_input_that_is_cut_off_never_runs_and_is_not_shown_again_whole():
    model = Cutting([f"Action: calculator\nAction Input: {'101 + ' * 300}15…", GUESS])
    step = Agent(model).run("Add them.").steps[0]
    assert (step.status, step.tool, step.cut_off) == ("malformed", None, True)
    assert step.text.count("101") == 300 and model.prompts[1].count("101") < 60


def test_a_thought_that_goes_in_circles_is_cut_off_early_but_an_answer_may_repeat():
    line = "I need the name, but I do not have the name, so I will look for it. "
    model = ScriptedModel([f"Thought: {line * 50}\n{ADD}", f"Final Answer: {line * 50}"])
    run = Agent(model).run("Who?")
    assert run.steps[0].cut_off and run.steps[0].text.count(line) < 10
    assert (run.outcome, run.answer) == ("answered", (line * 50).strip())
    in_one_chunk = Agent(Cutting([f"Thought: {line * 50}\n{ADD}", GUESS])).run("Who?")
    assert in_one_chunk.steps[0].text == run.steps[0].text
