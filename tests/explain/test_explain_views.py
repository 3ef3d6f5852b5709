import subprocess
import sys
from html.parser import HTMLParser
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Run, Step, tour
from react_ui.explain.compare import first_difference, tally
from react_ui.explain.comparisons import many_times
from react_ui.explain.export import export_html
from react_ui.explain.text import answer_html
from react_ui.explain.views import Renderer, gauge
from react_ui.explain.wording import NOTICES
from react_ui.run import Attachment, Picture, Source, Summary
from react_ui.settings import Settings
from react_ui.step import Notice
from react_ui.tour.record import CHECKS


class Parsed(HTMLParser):
    """The tags, attributes and text, less what waits in a template."""

    def __init__(self, html):
        super().__init__()
        self.names, self.text, self.hidden = [], "", 0
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.names += [tag, *(name for name, _ in attributes)]
        self.hidden += tag == "template"

    def handle_endtag(self, tag):
        self.hidden -= tag == "template"

    def handle_data(self, data):
        self.text += "" if self.hidden else data


def used(given, result, **more):
    fields = {"status": "done", "tool": "calculator", "arguments": {"expression": given}}
    return Step(**fields | more, observation=result)


def shown(run):
    return Parsed("".join(Renderer().steps(run).values())).text


def run_of(text):
    source = Source(title=text, url=f"https://a.test/{text}")
    picture = Picture(media_type="image/png", base64="", caption=text)
    step = used(text, text, thought=text, text=text, prompt=text, tool=text, odds={text: 1})
    step = step.but(state=step.state.but(sources=(source,), pictures=(picture,)))
    return Run(
        question=text,
        model=text,
        files=(Attachment(name=text, kind="table", description=text),),
        steps=(step, Step(draft=text, answer=text)),
        summaries=(Summary(replaces=1, text=text, kept=text, tokens_before=2, tokens_after=1),),
        outcome="failed",
        answer=text,
        error=text,
    )


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.sampled_from(["<script>", "</template>", '" onclick="', "<img>", "{}", "&", "'"]))
)
def test_no_text_adds_a_tag_or_attribute_to_an_export(pieces):
    hostile = Parsed(export_html(run_of("x<" + "".join(pieces)), prompts=True))
    assert hostile.names == Parsed(export_html(run_of("x<"), prompts=True)).names


@pytest.mark.parametrize(
    "answer",
    ["2*3*4 and 2**3**2", "44.", "$5 and $10", r"\(y\)", "a_b_c __init__", "[a](b) ![c](d) &amp;"],
)
def test_markdown_leaves_sums_and_links_as_written(answer):
    assert Parsed(answer_html(answer, None)).text == answer


def test_markdown_draws_lists_and_bold():
    assert Parsed(answer_html("Do:\n1. **this**\n2. `that`", None)).names == [
        *("p", "ol", "li", "strong", "li", "code")
    ]


def test_json_and_tracebacks_become_plain_words():
    traceback = 'Traceback (most recent call last):\n  File "a.py"\n    x\nKeyError: 3'
    steps = (
        used({"cities": ["Oslo", "Rome"]}, '[{"city": "Oslo", "wet": true}]', tool="weather"),
        used("x", traceback, status="tool_error"),
    )
    text = shown(Run(question="?", steps=steps, outcome="stopped"))
    assert all(each in text for each in ("cities: Oslo, Rome", "citywetOsloyes", "KeyError"))
    assert not [each for each in ("{", "[", "Traceback") if each in text]


def test_only_the_card_that_changed_is_drawn_again():
    renderer = Renderer()
    run = Run(question="?", steps=(used("1", "1"), Step(thought="I")))
    before, after = renderer.steps(run), renderer.steps(run.with_last(thought="I see"))
    assert after["step0"] is before["step0"]
    assert "I see" in after["step1"]


def test_the_gauge_falls_at_a_summary_and_fills_again():
    steps = (used("1", "1", scratchpad_tokens=50), used("2", "2", scratchpad_tokens=120))
    summary = Summary(replaces=1, text="S", tokens_before=120, tokens_after=40)
    run = Run(question="?", steps=steps, summaries=(summary,))
    assert "40 of 1,024" in Parsed(gauge(run)["gauge"]).text
    run = run.but(steps=(*steps, used("3", "3", scratchpad_tokens=90)))
    assert "90 of 1,024" in Parsed(gauge(run)["gauge"]).text
    assert list(Renderer().steps(run)) == ["path", "step0", "summary0", "step1", "step2"]


@pytest.mark.parametrize(
    "answers",
    [
        ["9:45", "10:45", "8:45", "9:45 pm", "11:45"],
        ["Yes, 44.", "No, 44."],
        ["$44: $36 for tickets", "$36"],
        ["44 km", "44 miles", "-44 km"],
        ["In 1945.", "1.945", "19.45"],
        ["TT", "Tt", "5!", "5"],
    ],
)
def test_answers_that_may_differ_are_counted_apart_in_their_own_words(answers):
    assert tally(answers) == [(answer, 1) for answer in answers]


def test_answers_that_differ_only_in_form_are_counted_together():
    assert tally(["No", "Pay $1,200.", "Pay  $1200.00", "Pay $1200"]) == [
        ("Pay $1,200.", 3),
        ("No", 1),
    ]


def test_an_export_holds_prompts_only_if_asked():
    run = Run(question="?", steps=(used("1", "1", prompt="An earlier turn"),), outcome="stopped")
    assert "An earlier turn" not in export_html(run)
    assert "An earlier turn" in export_html(run, prompts=True)


def test_the_apps_notices_are_on_the_card():
    assert set(NOTICES) == set(get_args(Notice))
    assert NOTICES["no_grammar"] in shown(Run(question="?", steps=(Step(notices=("no_grammar",)),)))


def test_where_runs_part():
    def run(*steps):
        return Run(question="?", steps=steps, outcome="answered", answer="2")

    one, spaced = run(used("1+1", "2", text="a")), run(used("1 + 1", "2", text="b"))
    assert first_difference([one, spaced]) is None
    assert first_difference([one, run(*one.steps, used("2", "2"))]) == 1
    for runs, told in (([one, spaced], "wording parts at step 1"), ([one, one], "temperature 0")):
        assert (
            told
            in many_times([Renderer(), Renderer()], runs)["head"]["tally"].partition("</ul>")[2]
        )


def test_each_lesson_is_sound_and_its_recording_shows_it():
    assert len(tour.lessons()) >= 6
    for lesson in tour.lessons():
        assert lesson.shows in CHECKS
        assert all(Settings(**each.settings) and each.asks for each in lesson.tries)
        run = tour.recording(lesson)
        assert run.model != "scripted"
        assert CHECKS[lesson.shows](run)


def test_exporting_needs_no_gradio():
    code = "import sys, react_ui.explain.export; sys.exit('gradio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
