import threading
import time

import pytest
from refusals import refused

from react_ui import Agent, ScriptedModel
from react_ui.events import Decided, Finished, Observed, Waiting, Wrote
from react_ui.models.protocol import Chunk
from react_ui.run import NO_ANSWER
from react_ui.tools.tool import ToolContext, make_tool


def calculate(expression, thought="I will work it out."):
    return f"Thought: {thought}\nAction: calculator\nAction Input: {expression}"


def play(*turns, question="How much?", tools=None, **options):
    model = ScriptedModel(turns)
    return Agent(model, tools).run(question, **options), model


@pytest.mark.parametrize("dialect", ["action_input", "json", "call"])
@pytest.mark.parametrize(
    "turn",
    [
        "Thought: Multiply.\nAction: calculator\nAction Input: 6 * 7",
        "Thought: Multiply.\nAction:\n```json\n"
        '{"action": "calculator", "action_input": "6 * 7"}\n```',
        'Thought: Multiply.\nAction: calculator("6 * 7")',
    ],
)
def test_any_dialect_is_read_whichever_was_asked_for(dialect, turn):
    run, model = play(turn, "Final Answer: It is 42.", dialect=dialect)
    step = run.steps[0]
    assert (step.thought, step.tool, step.arguments, step.observation) == (
        "Multiply.",
        "calculator",
        {"expression": "6 * 7"},
        "42",
    )
    assert (run.outcome, run.answer) == ("answered", "It is 42.")
    assert model.prompts[1].endswith("Observation: 42")
    assert [step.prompt for step in run.steps] == model.prompts


def test_an_invented_observation_is_never_used_or_shown():
    model = ScriptedModel([calculate("2 + 2") + "\nObservation: 5 apples", "Final Answer: 4"])
    events = list(Agent(model).stream("2 + 2?"))
    written = {"thought": "", "action": "", "answer": ""}
    for event in events:
        if isinstance(event, Wrote):
            written[event.part] += event.text
    assert written == {
        "thought": "I will work it out.",
        "action": "calculator\n2 + 2",
        "answer": "4",
    }
    assert "5 apples" not in model.prompts[1]
    kinds = [type(event) for event in events if not isinstance(event, Waiting | Wrote)]
    assert kinds == [Decided, Observed, Finished]


def test_chinese_streams_intact():
    model = ScriptedModel(["Thought: 我需要计算。\nFinal Answer: 一共八十四本书。"])
    texts = [event.text for event in Agent(model).stream("多少？") if isinstance(event, Wrote)]
    assert "".join(texts) == "我需要计算。一共八十四本书。"


@pytest.mark.parametrize(
    ("turn", "status", "advice"),
    [
        ("Thought: Hmm.", "malformed", "Final Answer:"),
        ("Action: teleport\nAction Input: Mars", "malformed", "calculator"),
        (calculate("1 / 0"), "tool_error", "zero"),
    ],
)
def test_trouble_becomes_an_observation(turn, status, advice):
    run, model = play(turn, "Final Answer: Sorry.")
    assert run.steps[0].status == status
    assert advice in run.steps[0].observation
    assert run.steps[0].observation in model.prompts[1]
    assert run.outcome == "answered"


def test_a_repeated_call_does_not_run_or_use_a_step():
    calls = []

    def look(word: str) -> str:
        """Looks."""
        calls.append(word)
        return word.upper()

    turns = ['Action: look("a")', 'Action: look("a")', 'Action: look("b")', "Final Answer: AB"]
    run, _ = play(*turns, tools=[look], max_iterations=3)
    assert calls == ["a", "b"]
    assert [step.status for step in run.steps] == ["done", "repeated", "done", "answered"]
    assert run.outcome == "answered"


def test_a_model_that_only_repeats_itself_is_made_to_answer():
    run, _ = play(*[calculate("1 + 1")] * 20)
    assert len(run.steps) == 4 and run.steps[-1].must_answer
    assert (run.outcome, run.answer) == ("stuck", NO_ANSWER)


def test_a_model_that_is_cut_off_twice_is_made_to_answer():
    class Rambling(ScriptedModel):
        def generate(self, request):
            yield Chunk(calculate("1 + 1 + 1"), cut_off=True)

    run = Agent(Rambling([])).run("Go")
    assert [(step.tool, step.must_answer) for step in run.steps] == [
        (None, False),
        (None, False),
        (None, True),
    ]


def test_the_same_code_runs_again_once_variables_have_changed():
    code = [
        f"Action: code_interpreter\nAction Input: {each}" for each in ("n = 1", "n", "n += 1", "n")
    ]
    run, _ = play(*code, "Final Answer: 2")
    assert [run.steps[1].observation, run.steps[3].observation] == ["1", "2"]


@pytest.mark.parametrize(
    ("last", "answer"), [("Final Answer: About 4.", "About 4."), (calculate("9 + 9"), NO_ANSWER)]
)
def test_the_step_limit_gives_one_turn_to_answer(last, answer):
    run, model = play(calculate("1 + 1"), calculate("2 + 2"), last, max_iterations=2)
    assert (run.outcome, run.answer) == ("step_limit", answer)
    assert [step.tool for step in run.steps] == ["calculator", "calculator", None]
    assert "cannot use any more tools" in model.prompts[2]


def test_a_model_error_ends_the_run_with_its_steps():
    run, _ = play(calculate("1 + 1"))
    assert (run.outcome, run.steps[0].observation) == ("failed", "2")
    assert run.failure.code == "model_error" and "no turns left" in run.error


def test_stop_runs_no_further_tool():
    stop, calls = threading.Event(), []

    def note(text: str) -> None:
        """Notes."""
        calls.append(text)

    for event in Agent(ScriptedModel(['Action: note("x")']), [note]).stream("Go", stop=stop):
        if isinstance(event, Decided):
            stop.set()
    assert (event.run.outcome, calls) == ("stopped", [])


def test_closing_the_stream_cancels_a_running_tool():
    cancelled = threading.Event()

    def slow(context: ToolContext) -> None:
        """Waits."""
        if context.cancelled.wait(30):
            cancelled.set()

    events = Agent(ScriptedModel(["Action: slow()"]), [slow]).stream("Go")
    next(event for event in events if isinstance(event, Waiting) and event.on == "tool")
    events.close()
    assert cancelled.wait(10)


def test_a_tool_past_its_time_limit_becomes_an_observation():
    def nap() -> None:
        """Sleeps."""
        time.sleep(2)

    run, _ = play("Action: nap()", "Final Answer: No.", tools=[make_tool(nap, seconds=0.1)])
    assert "took more than 0.1 s" in run.steps[0].observation


def test_a_paused_run_resumes():
    agent = Agent(ScriptedModel([calculate("3 * 3"), "Final Answer: 9"]))
    paused = next(event.run for event in agent.stream("Go") if isinstance(event, Decided))
    assert paused.steps[0].observation is None
    assert list(agent.resume(paused))[-1].run.steps[0].observation == "9"


def test_a_fork_sees_only_the_variables_of_the_steps_it_kept():
    code = [
        f"Action: code_interpreter\nAction Input: {each}" for each in ("a = 1", "a = 2", "a * 10")
    ]
    run, _ = play(*code, "Final Answer: 20")
    fork = run.with_action(1, "code_interpreter", {"code": "print(a + 100)"})
    model = ScriptedModel(["Final Answer: 101"])
    forked = list(Agent(model).resume(fork))[-1].run
    assert (forked.steps[1].observation, forked.steps[1].action_by) == ("101", "visitor")
    assert "print(a + 100)" in model.prompts[0] and "a = 2" not in model.prompts[0]
    assert run.steps[1].arguments == {"code": "a = 2"}


def test_without_tools_the_prompt_is_plain_chat():
    model = ScriptedModel(["It is 12, I think."])
    events = list(Agent(model).stream("Root of 144?", tools=()))
    assert "Action" not in model.prompts[0]
    assert {event.part for event in events if isinstance(event, Wrote)} == {"answer"}
    assert events[-1].run.answer == "It is 12, I think."


def test_file_tools_are_offered_once_a_file_is_attached_and_in_follow_ups(tmp_path):
    table = tmp_path / "pets.csv"
    table.write_text("name,age\nRex,3\nTom,5\n")
    query = "Action: query_table\nAction Input: SELECT sum(age) FROM pets"
    agent = Agent(ScriptedModel(["Final Answer: Hi", "Final Answer: OK", query, "Final Answer: 8"]))
    assert "query_table" not in agent.run("Hi").tools
    first = agent.run("Here.", files=[table])
    assert "search_documents" not in first.tools and "Rex" in first.steps[0].prompt
    assert agent.run("Total age?", history=[first]).steps[0].observation == "8"


@pytest.mark.parametrize(
    ("question", "options", "code", "cause"),
    [
        (" ", {}, "empty", None),
        ("x" * 9000, {}, "too_large", "8,000"),
        ("Hi", {"temperature": -1}, "invalid", "temperature"),
        ("Hi", {"max_iterations": 0}, "invalid", "max_iterations"),
        ("Hi", {"temprature": 1}, "invalid", "temprature"),
        ("Hi", {"dialect": "xml"}, "invalid", "dialect"),
        ("Hi", {"tools": ["abacus"]}, "not_found", "abacus"),
        ("Hi", {"files": ["missing.csv"]}, "not_found", "missing.csv"),
    ],
)
def test_bad_input_is_refused_at_once(question, options, code, cause):
    with refused(code, cause):
        Agent(ScriptedModel([])).stream(question, **options)
