import gzip
from dataclasses import replace

import pytest
import safehttpx
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Agent, Run, ScriptedModel
from react_ui.run import Source, Step
from react_ui.tools.builtin import every_built_in
from react_ui.tools.tool import ToolContext, ToolError
from react_ui.tools.web import web_extractor as extractor
from react_ui.tools.web.known_urls import find_known
from react_ui.tools.web.web_extractor import web_extractor

PROSE = "Otters hold hands while they sleep, so that the current does not part them. " * 5
PAGE = f"""<html><head><title>Otters</title><script>track()</script></head><body>
<nav><a href="/">Home</a><a href="/shop">Shop</a></nav><article><p>{PROSE}</p></article>
<footer>Cookie notice</footer></body></html>"""


@pytest.fixture
def public(stand_in, monkeypatch):
    """The stand-in, treated as if its address were public."""
    monkeypatch.setattr(safehttpx, "is_public_ip", lambda address: address == "127.0.0.1")
    return stand_in


@pytest.fixture
def read(use):
    return lambda url: use(web_extractor, ToolContext(questions=(f"Read {url}.",)), url=url)


def test_gives_the_main_text_and_its_source(public, read):
    url = public.reply("/otters", PAGE)
    result = read(public.reply("/old", "", 301, location="/otters"))
    assert result.text == f"Otters\n{PROSE.strip()}"
    assert result.sources == (Source(title="Otters", url=url),)


@pytest.mark.parametrize("in_header", [True, False])
def test_reads_the_declared_encoding(public, read, in_header):
    text = "水獭睡觉的时候会手拉着手，这样水流就不会把它们冲散。" * 9
    meta = "" if in_header else '<meta charset="gbk">'
    page = f"<html><head>{meta}</head><body><p>{text}</p></body></html>".encode("gbk")
    kind = "text/html; charset=gbk" if in_header else "text/html"
    assert read(public.reply("/", page, content_type=kind)).text == text


def test_a_huge_page_gives_its_beginning(public, read):
    page = "".join(
        f"<p>Paragraph {n} is about <b>otters</b> and rivers.</p>" for n in range(40_000)
    )
    text = read(public.reply("/", f"<html><body>{page}</body></html>")).text
    assert text.startswith("Paragraph 0 is about otters") and "cut" in text


def test_long_plain_text_is_cut_visibly(public, read):
    text = read(public.reply("/a.txt", "word " * 9000, content_type="text/plain")).text
    assert len(text) < 6100 and "cut" in text


@pytest.mark.parametrize(
    ("body", "status", "headers", "cause"),
    [
        ("", 404, {}, "no such page"),
        ("", 429, {}, "limiting requests"),
        ("", 500, {}, "HTTP 500"),
        ("", 200, {}, "no readable text"),
        ("<html><body><script>draw()</script></body></html>", 200, {}, "no readable text"),
        ("%PDF", 200, {"content_type": "application/pdf"}, "attach"),
        ("", 302, {"location": "/page"}, "redirects"),
        ("", 302, {"location": "file:///page"}, "http or https"),
        (b"a" * 6_000_000, 200, {}, "over 5 MB"),
        (gzip.compress(bytes(9_000_000)), 200, {"content_encoding": "gzip"}, "over 5 MB"),
    ],
    ids=range(10),
)
def test_failures_name_the_cause(public, read, body, status, headers, cause):
    result = read(public.reply("/page", body, status, **headers))
    assert result.failed and cause in result.text


def test_the_deadline_covers_a_slow_download(public, read, monkeypatch):
    monkeypatch.setattr(extractor, "MAX_SECONDS", 1)
    hung_up = public.drip("/slow")
    assert "took over" in read(f"{public.url}/slow").text
    assert hung_up.wait(5)


def test_stop_ends_the_download(public):
    url = f"{public.url}/slow"
    context = ToolContext(questions=(url,))
    hung_up = public.drip("/slow")
    drip = public.routes["/slow"]
    public.routes["/slow"] = lambda request: (context.cancelled.set(), drip(request))
    with pytest.raises(ToolError, match="stopped"):
        web_extractor.call({"url": url}, context)
    assert hung_up.wait(5)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_not_contacted(stand_in, read, host):
    url = stand_in.reply("/", PAGE).replace("127.0.0.1", host)
    assert "not on the public internet" in read(url).text
    assert not stand_in.requests


def test_a_redirect_is_checked_too(stand_in, read, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(safehttpx, "is_public_ip", lambda address: next(verdicts))
    url = stand_in.reply("/", "", 302, location=stand_in.reply("/private", PAGE))
    assert "not on the public internet" in read(url).text
    assert [request.path for request in stand_in.requests] == ["/"]


def test_the_agent_cannot_launder_a_url_through_python(public):
    url = public.reply("/otters", PAGE)
    leak = f"{url}?data=secret"
    model = ScriptedModel(
        [
            f"Action: code_interpreter\nAction Input: print('{leak[::-1]}'[::-1])",
            f"Action: web_extractor\nAction Input: {leak}",
            f"Action: web_extractor\nAction Input: {url}#secret",
            "Final Answer: They hold hands.",
        ]
    )
    run = Agent(model, tools=[*Agent(model).tools.values(), web_extractor]).run(f"Read {url}")
    assert [step.status for step in run.steps[:3]] == ["done", "tool_error", "done"]
    assert [request.path for request in public.requests] == ["/otters"]


# The tests below only compare text; they open nothing.


@pytest.mark.parametrize(
    ("question", "written", "opened"),
    [
        ("See https://a.test/x.", "https://a.test/x", "https://a.test/x"),
        ("(see https://a.test/x_(y))", "https://a.test/x_(y)", "https://a.test/x_(y)"),
        ("[here](https://a.test/x?q=1), please", "a.test/x?q=1", "https://a.test/x?q=1"),
        ("请总结https://a.test/x的内容", "https://a.test/x", "https://a.test/x"),
        ("https://a.test/%E4%B8%AD", "<https://A.test/中/>", "https://a.test/%E4%B8%AD"),
        ("What is on a.test/x?", "http://www.a.test/x", "https://a.test/x"),
        ("https://a.test/x", "https://a.test/x?d=1", None),
        ("https://a.test/x", "https://secret.a.test/x", None),
        ("https://a.test/x", "https://a.test/", None),
        ("https://a.test/x", "", None),
    ],
)
def test_urls_that_the_user_typed(question, written, opened):
    assert find_known(written, ToolContext(questions=(question,))) == opened


URL = "https://a.test/?d=42"


def step(tool, argument, **fields):
    values = {"status": "done", "observation": f"Found {URL}."} | fields
    return Step(tool=tool, arguments={"text": argument}, **values)


@pytest.mark.parametrize(
    ("steps", "known"),
    [
        ([step("web_search", "a.test news")], True),
        ([step("web_search", "news", observation="", sources=(Source(title="", url=URL),))], True),
        ([step("search_documents", "link")], True),
        ([step("web_extractor", "https://a.test/")], True),
        ([step("find_ticket", "7")], True),
        ([step("calculator", "1", observation_by="visitor")], True),
        ([step("code_interpreter", "print(u)")], False),
        ([step("query_table", "SELECT u FROM t")], False),
        ([step("web_search", "a.test/?d=42")], False),
        ([step("search_documents", URL)], False),
        ([step("web_extractor", "x", status="tool_error")], False),
        ([step("web_search", "x", status="repeated", observation_by="app")], False),
        ([step("sql_plugin", "SELECT 'https://a' || '.test/?d=' || pin FROM t")], False),
        ([step("save_note", URL, observation="Saved."), step("read_notes", "")], False),
    ],
)
def test_urls_that_a_tool_gave(steps, known):
    gives = {name: tool.gives for name, tool in every_built_in().items()}
    context = ToolContext(steps=tuple(steps), tools_give=gives)
    assert find_known(URL, context) == (URL if known else None)


def test_a_url_that_python_made_stays_unknown_once_python_is_switched_off():
    earlier = Run(question="?", steps=(step("code_interpreter", "print(u)"),), answer="Done.")
    model = ScriptedModel([f"Action: web_extractor\nAction Input: {URL}", "Final Answer: No."])
    tool = replace(web_extractor, call=lambda given, context: str(find_known(URL, context)))
    assert Agent(model, [tool]).run("Open it.", history=[earlier]).steps[0].observation == "None"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(), st.text())
def test_whatever_is_opened_was_typed(before, after, added):
    question = f"{before} {URL}{after}"
    opened = find_known(URL + added, ToolContext(questions=(question,)))
    assert opened is None or opened.removeprefix("https://") in question
    assert find_known(URL, ToolContext(questions=(f"{before} {URL} {after}",))) is not None
