import pytest

from react_ui import Agent, ScriptedModel


def play(expression, *answers, **options):
    turns = [
        f"Action: calculator\nAction Input: {expression}",
        *(f"Final Answer: {a}" for a in answers),
    ]
    model = ScriptedModel(turns)
    return Agent(model).run("What do 12 of them come to?", **options), model


def test_a_miscopied_result_gets_one_more_try_without_the_miscopy_in_view():
    run, model = play("12!", "47,900,1600", "479,001,600", max_iterations=2)
    assert [step.status for step in run.steps] == ["done", "doubted", "answered"]
    assert (run.steps[1].answer, run.steps[1].observation_by) == ("47,900,1600", "app")
    assert (run.outcome, run.answer) == ("answered", "479,001,600")
    assert model.prompts[2].startswith(model.prompts[1])
    assert "479,001,600" in model.prompts[2] and "47,900,1600" not in model.prompts[2]


def test_the_second_answer_stands_whatever_it_is():
    run, _ = play("6 * 7", "41", "43", "42")
    assert run.answer == "43"


def test_the_first_answer_is_kept_if_the_model_then_fails():
    run, _ = play("6 * 7", "41")
    assert (run.outcome, run.answer) == ("answered", "41")
    assert [step.status for step in run.steps] == ["done", "answered"]


def test_no_summary_comes_between_the_result_and_the_second_look():
    run, model = play("6 * 7", "41", "42", scratchpad_tokens=1)
    assert run.answer == "42" and "Observation: 42" in model.prompts[-1]


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("1250.5", "It is $1,250.50, in 3 parts."),
        ("2 / 3", "About 0.67."),
        ("0.25", "25%"),
        ("3.2", "You need 4 buses."),
        ("-5", "It is 5 fewer."),
        ("2500000", "2.5 million"),
        ("44", "All 12 are dear."),
        ("44", "Yes."),
        ("1, 2", "7"),
        ("[1, 2]", "7"),
    ],
)
def test_an_answer_that_agrees_or_claims_no_number_stands(expression, answer):
    run, model = play(expression, answer, "unused")
    assert run.answer == answer and len(model.prompts) == 2


@pytest.mark.parametrize(
    ("working", "answer", "final"),
    [
        ("8219542 / 2 = 4109771\nEach takes 410,9771 stitches.", "410,9771", "looked again"),
        ("3x = 20 - 5 = 15\nx = 7.5\nEach takes 7.5 stitches.", "7.5", "7.5"),
    ],
)
def test_checked_working_is_doubted_only_for_a_number_from_nowhere(working, answer, final):
    turns = [
        "Action: check_sums()",
        working,
        f"Final Answer: {answer}",
        "Final Answer: looked again",
    ]
    assert Agent(ScriptedModel(turns)).run("How many?").answer == final


def test_a_result_that_code_printed_with_commas_is_one_number():
    code = 'Action: code_interpreter\nAction Input: print(f"{1234 * 1000:,}")'
    model = ScriptedModel([code, "Final Answer: 123,400", "Final Answer: 1234000"])
    assert Agent(model).run("How many?").answer == "1234000"
    assert "the result is 1,234,000" in model.prompts[-1]
