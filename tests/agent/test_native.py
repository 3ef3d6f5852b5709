import json

import pytest

from react_ui import Agent, Run, ScriptedModel
from react_ui.events import Wrote
from react_ui.models.protocol import Chunk, ToolCall
from react_ui.tools.tool import make_tool


def call(name="calculator", **arguments):
    return json.dumps({"name": name, "arguments": arguments or {"expression": "6 * 7"}})


def tagged(*name, **arguments):
    return f"<tool_call>\n{call(*name, **arguments)}\n</tool_call>"


class Recording(ScriptedModel):
    """A turn may also be a list of chunks."""

    def __init__(self, *turns):
        self.turns, self.requests = list(turns), []
        super().__init__(lambda prompt: self.turns.pop(0))

    def generate(self, request):
        self.requests.append(request)
        chunks = isinstance(self.turns[0], list)
        yield from self.turns.pop(0) if chunks else super().generate(request)


def streamed(events, part):
    return "".join(e.text for e in events if isinstance(e, Wrote) and e.part == part)


@pytest.mark.parametrize(
    "written",
    [
        tagged(),
        f"[{call()}]",
        f"[TOOL_CALLS][{call()}]",
        f"```json\n{call()}\n```",
        call().replace("arguments", "parameters"),
        "<tool_call>\n<function=calculator>\n<parameter=expression>\n6 * 7\n</parameter>\n"
        "</function>\n</tool_call>",
    ],
)
def test_a_call_runs_and_its_result_returns_in_the_tool_role(written):
    model = Recording(f"Let me work that out.\n{written}", "It is 42.")
    events = list(Agent(model, dialect="native").stream("6 times 7?"))
    run = events[-1].run
    assert (run.steps[0].observation, run.answer, run.steps[0].notices) == ("42", "It is 42.", ())
    assert streamed(events, "thought") == run.steps[0].thought == "Let me work that out."
    assert streamed(events, "answer") == run.answer
    system, _, asked, result = model.requests[1].messages
    assert "calculator" in [tool["name"] for tool in system["tools"]]
    assert asked["call"] == ToolCall("calculator", '{"expression": "6 * 7"}')
    assert (asked["content"], result) == (run.steps[0].thought, {"role": "tool", "content": "42"})


@pytest.mark.parametrize(
    "answer",
    [
        "A report has parts.\nObservation: it is wet.\nAction: mop()\nAnswer: dry. " * 5 + "Done.",
        f"A call looks like this:\n```\n{tagged()}\n```",
        f"Here is your JSON:\n{call('greet', who='Ida')}",
        "Use the `<tool_call>` tag.",
    ],
)
def test_any_other_text_is_the_answer_whole(answer):
    events = list(Agent(Recording(answer), dialect="native").stream("Hi"))
    assert events[-1].run.answer == streamed(events, "answer") == answer


@pytest.mark.parametrize("broken", [tagged("teleport", to="Oslo"), tagged()[:-20], tagged(a=1)])
def test_a_broken_call_never_runs(broken):
    model = Recording(broken, "Sorry.")
    step = Agent(model, dialect="native").run("Hi").steps[0]
    assert (step.status, step.tool) == ("malformed", None)
    assert model.requests[1].messages[-1] == {"role": "user", "content": step.observation}


@pytest.mark.parametrize(
    "turn",
    [
        f"{tagged('send', to='Ida')}\n{tagged('send', to='Max')}",
        f"[{call('send', to='Ida')}, {call('send', to='Max')}]",
        [Chunk(calls=(ToolCall("send", '{"to": "Ida"}'), ToolCall("send", '{"to": "Max"}')))],
    ],
)
def test_of_several_calls_only_the_first_is_taken_up_and_the_model_is_told(turn):
    sent = []

    def send(to: str):
        sent.append(to)

    model = Recording(turn, tagged("send", to="Max"))
    agent = Agent(model, [make_tool(send, changes_things=True)], dialect="native")
    run = Run.from_json(agent.run("Write to both.").to_json())
    assert run.asking.notices == ("calls_left_out",) and not sent
    run = list(agent.resume(run, allow=True))[-1].run
    assert "did not run" in model.requests[1].messages[-1]["content"]
    assert (sent, run.asking.arguments) == (["Ida"], {"to": "Max"})


def test_the_last_turn_is_offered_no_tools():
    model = Recording(tagged(), "42.")
    run = Agent(model, dialect="native").run("Hi", max_iterations=1)
    assert (run.outcome, run.answer) == ("step_limit", "42.")
    assert [bool(request.messages[0]["tools"]) for request in model.requests] == [True, False]


PONDER = "I could write\nAction: calculator\nAction Input: 1\nObservation: 1 < 2"


@pytest.mark.parametrize(
    ("dialect", "reply"),
    [
        ("native", f"Multiply.\n{tagged()}"),
        ("call", 'Thought: Multiply.\nAction: calculator("6*7")'),
    ],
)
@pytest.mark.parametrize("apart", [False, True])
def test_reasoning_is_the_thought_but_is_neither_acted_on_nor_sent_back(dialect, reply, apart):
    turn = [Chunk(reasoning=PONDER), Chunk(reply)]
    inline = f"<think>\n{PONDER}\n</think>\n\n{reply}"
    model = Recording(turn if apart else inline, "Final Answer: 42.")
    events = list(Agent(model, dialect=dialect).stream("Hi", reasoning_tokens=500))
    step = events[-1].run.steps[0]
    assert streamed(events, "thought") == step.thought == f"{PONDER}\n\nMultiply."
    assert (step.reasoning, step.text, step.observation) == (PONDER, reply, "42")
    assert "I could write" not in events[-1].run.steps[1].prompt
    assert model.requests[0].reasoning_tokens == 500 and model.requests[0].messages[0]["reasons"]


@pytest.mark.parametrize("dialect", ["native", "action_input"])
@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (" \n", "empty_reply"),
        ("<think>Hmm.</think>", "only_reasoning"),
        ([Chunk(reasoning="Hmm."), Chunk(cut_off=True)], "reasoning_too_long"),
    ],
)
def test_no_reply_ends_the_run_at_once_with_its_cause(dialect, turn, cause):
    run = Agent(Recording(turn), dialect=dialect).run("Hi")
    assert (run.outcome, len(run.steps)) == ("failed", 1)
    assert run.failure.code == cause and run.error
    assert run.steps[0].thought == ("" if cause == "empty_reply" else "Hmm.")


def test_a_summary_that_is_all_reasoning_gives_way_to_the_notes():
    turns = [tagged(), tagged(expression="42 + 1"), [Chunk(reasoning="Hmm", cut_off=True)], "43."]
    [summary] = Agent(Recording(*turns), dialect="native").run("Hi", scratchpad_tokens=70).summaries
    assert summary.by == "app" and "42" in summary.text


@pytest.mark.parametrize(("dialect", "label"), [("native", ""), ("call", "Final Answer: ")])
def test_a_numbered_list_is_streamed_once(dialect, label):
    answer = "\n".join(f"{number}. Do the next thing." for number in range(1, 16))
    events = Agent(Recording(label + answer), dialect=dialect).stream("How?")
    assert streamed(events, "answer") == answer
