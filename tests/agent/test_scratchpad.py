from itertools import count

import pytest

from react_ui import Agent, ScriptedModel

STEPS = [
    "Thought: First come the crates and the bottles.\nAction: calculator\nAction Input: 1237 * 29",
    "Thought: Then the loose ones on the shelf.\nAction: calculator\nAction Input: 35873 + 14",
    "Final Answer: 35887",
]


def test_a_summary_replaces_all_before_the_latest_action():
    model, seen = ScriptedModel(STEPS), []
    agent = Agent(model, summarizer=lambda notes: seen.append(notes) or "I found 99999.")
    run = agent.run("How many bottles?", scratchpad_tokens=20)
    prompt = model.prompts[-1]
    assert "crates" in seen[0] and "crates" not in prompt
    assert "How many bottles?\n\n[Summary of earlier steps: I found 99999." in prompt
    assert "calculator(1237 * 29) gave 35873]" in prompt
    assert prompt.endswith("Action Input: 35873 + 14\n\n[user]\nObservation: 35887")
    assert [step.observation for step in run.steps] == ["35873", "35887", None]
    assert "crates" in run.steps[0].thought and len(run.summaries) == 1


def test_the_model_is_the_default_summariser():
    model = ScriptedModel([*STEPS[:2], "Crates were counted.", STEPS[2]])
    run = Agent(model).run("How many bottles?", scratchpad_tokens=20)
    assert (run.summaries[0].by, run.summaries[0].text) == ("model", "Crates were counted.")
    assert "crates" in model.prompts[2] and "Crates were counted." in model.prompts[3]
    assert run.answer == "35887"


def test_a_long_first_thought_is_summarised():
    turn = f"Thought: {'I ponder. ' * 40}\nAction: calculator\nAction Input: 2 + 2"
    model = ScriptedModel([turn, "Final Answer: 4"])
    run = Agent(model, summarizer=lambda notes: "Pondered.").run("Sum?", scratchpad_tokens=64)
    assert "I ponder" not in model.prompts[1]
    assert run.summaries[0].tokens_after < 64 < run.summaries[0].tokens_before


def test_short_results_survive_many_summaries():
    turns = [f"Action: calculator\nAction Input: {n} * 1001" for n in range(11, 17)]
    model = ScriptedModel([*turns, "Final Answer: Done."])
    Agent(model, summarizer=lambda notes: "").run("Go", scratchpad_tokens=10)
    assert all(str(n * 1001) in model.prompts[-1] for n in range(11, 17))
    assert model.prompts[-1].count("[Summary of earlier steps:") == 1


def test_under_the_limit_a_prompt_only_grows_and_sliders_stay_out_of_it():
    model, other = ScriptedModel([*STEPS, "Final Answer: Bye"]), ScriptedModel(STEPS)
    run = Agent(model).run("How many?")
    Agent(model).run("Thanks", history=[run])
    Agent(other).run("How many?", temperature=1.3, max_iterations=7, scratchpad_tokens=777)
    assert all(b.startswith(a) for a, b in zip(model.prompts, model.prompts[1:], strict=False))
    assert other.prompts == model.prompts[:3] and not run.summaries


def test_the_trace_keeps_a_long_result_and_only_the_prompt_clips_it():
    def dump(words: int) -> str:
        """Dumps."""
        return "START " + "word " * words + "END"

    turns = ["Action: dump(words=20000)", "Action: dump(words=1000000)", "Final Answer: Long."]
    model = ScriptedModel(turns)
    long, endless, _ = Agent(model, [dump]).run("Go", scratchpad_tokens=4000).steps
    assert long.clipped and long.observation == dump(20000)
    shown = model.prompts[1].removeprefix(model.prompts[0])
    assert all(text in shown for text in ("START", "clipped", "END"))
    assert model.count_tokens(shown) < 850
    assert endless.observation.endswith("[... 4,800,009 more characters were not kept ...]")


@pytest.mark.parametrize("context", [1024, 2048, 8192])
def test_a_long_conversation_never_overflows(context):
    numbers = count()

    def dump(n: int) -> str:
        """Dumps."""
        return "word " * 2000

    def turn(prompt):
        n = next(numbers)
        return f"Final Answer: {'yes ' * 100}" if n % 8 == 7 else f"Action: dump(n={n})"

    model = ScriptedModel(turn, context_tokens=context)
    agent, history = Agent(model, [dump], summarizer=lambda notes: notes), []
    for n in range(25):
        history.append(agent.run(f"Question {n}.", history=history, scratchpad_tokens=32_768))
    assert {run.outcome for run in history} == {"answered"}
    assert max(map(model.count_tokens, model.prompts)) < context
    assert "Question 23." in model.prompts[-1]


def test_a_question_too_long_for_the_model_says_so():
    agent = Agent(ScriptedModel(["Final Answer: x"], context_tokens=1024))
    run = agent.run("word " * 1500, history=[agent.run("Hi")])
    assert run.outcome == "failed" and "too long" in run.error


def test_instructions_and_the_conversation_reach_the_model():
    model = ScriptedModel(["Final Answer: Hello Ada.", "Final Answer: Ada."])
    first = Agent(model).run("I am Ada.")
    Agent(model).run("Who am I?", history=[first], instructions="Speak like a pirate.")
    assert all(text in model.prompts[1] for text in ("I am Ada.", "Hello Ada.", "like a pirate"))
