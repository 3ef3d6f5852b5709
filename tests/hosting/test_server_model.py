import json
import logging
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from model_servers import StandIn, calls, delta, fails, says, stream
from stand_in import serving
from tokenizers import Tokenizer, models, pre_tokenizers

from react_ui import Agent
from react_ui.errors import ModelError
from react_ui.models.protocol import ModelAbsent, Request
from react_ui.models.server import ServerModel, connection, list_models
from react_ui.models.server.counting import estimate_tokens

KEY = "sk-made-up-for-this-test"
ASK = Request([{"role": "user", "content": "Hi"}], 50, grammar='root ::= "a"')
ACTION = "Thought: Add.\nAction: calculator\nAction Input: 2 + 3"


@pytest.fixture
def server():
    stand_in = StandIn()
    with serving(stand_in) as url:
        stand_in.url = f"{url}/v1"
        yield stand_in


def text_of(model, request=ASK):
    return "".join(chunk.text for chunk in model.generate(request))


def test_streams_and_counts_as_the_server_does(server):
    usage = {"choices": [], "usage": {"completion_tokens": 5}}
    server.replies = [stream(delta(content="你好"), delta("length", content="!"), usage, "[DONE]")]
    chunks = [chunk for chunk in ServerModel(server.url).generate(ASK) if chunk.tokens]
    assert [chunk.text for chunk in chunks] == ["你好", "!", ""]
    assert sum(chunk.tokens for chunk in chunks) == 5
    assert chunks[-1].cut_off
    assert server.bodies == [
        {
            "model": "tiny",
            "messages": ASK.messages,
            "max_tokens": 50,
            "temperature": 0,
            "top_p": 1,
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False, "thinking": False},
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_takes_the_url_as_people_write_it(server, ending):
    assert ServerModel(server.url.removesuffix("/v1") + ending).name == "tiny"


@pytest.mark.parametrize("url", ["localhost:8000", "", "http://", f"http://me:{KEY}@127.0.0.1/v1"])
def test_a_bad_url_is_explained(url):
    with pytest.raises(ModelError, match="URL") as caught:
        ServerModel(url, "tiny")
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("vllm", None),
        ("llama_cpp", "any name"),
        ("ollama", "qwen3"),
        ("lm_studio", None),
        ("a_router", "tiny:large"),
    ],
)
def test_uses_the_context_that_each_kind_of_server_reports(server, kind, name):
    getattr(server, f"like_{kind}")()
    assert 32_000 < ServerModel(server.url, name).context_tokens < 32_768
    assert ServerModel(server.url, name, context_tokens=1500).context_tokens == 1500
    assert not server.replies


@pytest.mark.parametrize(
    ("kind", "offered"),
    [("ollama", "qwen3:latest, gemma3:1b"), ("lm_studio", "qwen3-4b"), ("vllm", "tiny")],
)
def test_a_wrong_name_is_never_ready_and_lists_those_on_offer(server, kind, offered):
    getattr(server, f"like_{kind}")()
    with pytest.raises(ModelAbsent, match=f"no model named qwen4. It offers: {offered}.$"):
        Agent(ServerModel(server.url, "qwen4")).warm()
    assert list_models(server.url) == offered.split(", ")
    assert not server.bodies


@pytest.mark.parametrize(("listed", "message"), [(True, "offers: tiny"), (False, "Check the URL")])
def test_a_name_that_an_unknown_server_does_not_list_is_tried(server, listed, message):
    server.listing = server.listing if listed else fails(404)
    server.replies = [says("Hi"), says("a"), fails(404), fails(404)]
    assert text_of(ServerModel(server.url, "secret")) == "a"
    with pytest.raises(ModelAbsent, match=message):
        Agent(ServerModel(server.url, "wrong")).warm()


def test_several_models_need_a_name(server):
    server.cards.append({"id": "large"})
    with pytest.raises(ModelError, match="tiny, large"):
        ServerModel(server.url)


def test_starts_before_the_server_is_ready(server):
    server.like_llama_cpp()
    ready, server.listing = server.listing, fails(503, "Loading model")
    model = ServerModel(server.url, "tiny")
    with pytest.raises(ModelAbsent, match="Loading model"):
        Agent(model).warm()
    server.listing, server.replies = ready, [says("a")]
    assert text_of(model) == "a"
    assert "grammar" in server.bodies[0] and model.context_tokens > 32_000


SUM = '{"expression": "2 + 3"}'


@pytest.mark.parametrize("dialect", ["native", "action_input"])
@pytest.mark.parametrize(
    "deltas",
    [
        [calls((0, "a", "calculator", SUM), (0, "b", "calculator", "{}"))],
        [calls((0, "a", "calculator", json.loads(SUM)), (1, "b", "calculator", {}))],
        [
            calls((0, "a", "calculator", "")),
            calls((0, None, None, SUM[:9]), (1, "b", "calculator", "{")),
            calls((0, "a", "calculator", SUM[9:])),
        ],
    ],
)
def test_a_model_that_reasons_and_calls_tools_itself(server, dialect, deltas):
    thinks = {"type": "thinking", "thinking": [{"type": "text", "text": "."}]}
    first = [delta(reasoning="A s"), delta(reasoning_content="um"), delta(content=[thinks])]
    first += [delta(content=[{"type": "text", "text": "Let me work that out."}])]
    server.replies = [stream(*first, *deltas, delta("tool_calls")), says("It is 5.")]
    run = Agent(ServerModel(server.url)).run("2 + 3?", dialect=dialect)
    step = run.steps[0]
    assert (step.thought, step.observation) == ("A sum.\n\nLet me work that out.", "5")
    assert (run.answer, len(run.steps), "calls_left_out" in step.notices) == ("It is 5.", 2, True)


def test_the_native_dialect_sends_tools_and_returns_results_in_their_role(server):
    server.like_ollama()
    server.replies += [stream(calls((0, "a", "calculator", SUM)), delta("tool_calls")), says("5.")]
    assert Agent(ServerModel(server.url, "qwen3")).run("2 + 3?").answer == "5."
    body = server.bodies[-1]
    assert body["tools"][0]["function"]["parameters"]["required"] == ["expression"]
    *_, asked, result = body["messages"]
    assert asked["tool_calls"][0]["function"] == {"name": "calculator", "arguments": SUM}
    assert result == {"role": "tool", "content": "5", "tool_call_id": asked["tool_calls"][0]["id"]}
    assert "reasoning_effort" not in body and "stop" not in body and body["max_tokens"] > 3000


@pytest.mark.parametrize("name", ["gemma3:1b", "tiny.gguf"])
def test_a_model_with_no_place_for_tools_is_given_them_as_text(server, name):
    server.like_ollama() if ":" in name else server.like_llama_cpp(supports_tools=False)
    server.replies += [says(f'<tool_call>{{"name": "calculator", "arguments": {SUM}}}'), says("5.")]
    run = Agent(ServerModel(server.url, name)).run("2 + 3?", dialect="native")
    system, *_, result = server.bodies[-1]["messages"]
    assert run.answer == "5." and '"name": "calculator"' in system["content"]
    assert result == {"role": "user", "content": "<tool_response>\n5\n</tool_response>"}
    assert sum("tools" in body for body in server.bodies) == (":" in name)


@pytest.mark.parametrize(
    ("kind", "budget"), [("vllm", "thinking_token_budget"), ("llama_cpp", "thinking_budget_tokens")]
)
def test_reasoning_is_switched_on_with_its_budget(server, kind, budget):
    getattr(server, f"like_{kind}")()
    server.replies = [says("Thought: Easy.\nFinal Answer: 5")] * 2
    agent = Agent(ServerModel(server.url))
    notices = [agent.run("Hi", reasoning_tokens=each).steps[0].notices for each in (0, 300)]
    off, on = server.bodies
    assert [each["chat_template_kwargs"]["enable_thinking"] for each in (off, on)] == [False, True]
    assert (on[budget], on["max_tokens"] - off["max_tokens"]) == (300, 300)
    assert "Thought" in (off.get("grammar") or off["structured_outputs"]["grammar"])
    assert "grammar" not in on
    assert notices == [(), ("no_grammar",) if kind == "llama_cpp" else ()]


@pytest.mark.parametrize(
    ("replies", "sent"),
    [
        ([fails(400, "Failed to parse grammar"), says("Thought: Hm.\nFinal Answer: 5")], 1),
        ([stream(delta(reasoning_content="Thought"), delta("stop")), says("5")], 1),
        ([says("5")], 2),  # dropped without a word
    ],
)
def test_a_lost_grammar_is_shown_on_each_step(server, replies, sent):
    server.like_llama_cpp()
    server.replies = [*replies, replies[-1]]
    agent = Agent(ServerModel(server.url))
    for run in (agent.run("Hi"), agent.run("Hi")):
        assert (run.answer, run.steps[0].notices) == ("5", ("no_grammar",))
    assert sum("grammar" in body for body in server.bodies) == sent


def like_openai(body):
    for field in ("chat_template_kwargs", "max_tokens", "temperature", "reasoning_effort"):
        if field in body:
            return fails(400, "This model does not support that.", param=field)


def with_no_system_role(body):
    return body["messages"][0]["role"] == "system" and fails(400, "System role not supported")


def terse(body):
    return "stream_options" in body and fails(422, "Invalid request")


@pytest.mark.parametrize(
    ("refusal", "refused", "kept"),
    [
        (like_openai, 4, "max_completion_tokens"),
        (with_no_system_role, 1, "stream_options"),
        (terse, 1, "temperature"),
    ],
)
def test_what_a_server_refuses_is_dropped_or_renamed_once(server, refusal, refused, kept):
    server.refusal, server.replies = refusal, [says(ACTION), says("Final Answer: 5")]
    assert Agent(ServerModel(server.url)).run("2 + 3?").answer == "5"
    assert len(server.bodies) == refused + 2 and kept in server.bodies[-1]
    assert "Your tools" in server.bodies[-1]["messages"][0]["content"]


def test_a_refusal_that_no_change_cures_is_not_remembered(server):
    server.like_vllm()
    model = ServerModel(server.url)
    server.refusal = lambda body: fails(400, "'max_tokens' is too large for this context")
    with pytest.raises(ModelError, match="too large"):
        text_of(model)
    server.refusal, server.replies = lambda body: None, [says("a")]
    assert text_of(model) == "a" and server.bodies[-1] == server.bodies[0]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_uses_no_proxy_and_nothing_meant_for_openai(server, monkeypatch, host):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    proxy, server.replies = StandIn(), [says("a")]
    with serving(proxy) as url:
        for name, value in {"http_proxy": url, "all_proxy": url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        assert text_of(ServerModel(server.url.replace("127.0.0.1", host))) == "a"
    assert not proxy.headers
    assert not any(KEY in str(each) or "Authorization" in each for each in server.headers)


def test_passing_faults_are_retried(server):
    def hangs_up(exchange):
        exchange.close_connection = True

    server.replies = [fails(429, Retry_After="0.05"), fails(502), hangs_up, says("a")]
    assert text_of(ServerModel(server.url)) == "a"


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([fails(500, f"Bad header {KEY}")] * 4, "failed"),
        ([fails(429)] * 4, "busy"),
        ([fails(429, Retry_After="3600")], "busy"),
        ([fails(401, f"Incorrect key {KEY[:10]}***")], "refused the key"),
        ([fails(404, "No such model")], "No such model"),
        ([fails(400, "Too long")] * 2, "Too long"),
        ([stream(delta(content="Final Answer: 1"), whole=False)], "broke off"),
        ([stream(delta(content="Final Answer: 1"))], "broke off"),
        ([says("Final Answer: 1", finish="abort")], "broke off"),
        ([stream({"error": {"message": f"Out of memory {KEY}"}})], "Out of memory"),
        ([stream("[1, 2")], "cannot be read"),
        ([stream({"choices": [7]})], "cannot be read"),
        ([stream(calls((0, "a", "calculator", '{"expression": "1"}')))], "broke off"),
        ([stream(delta(reasoning="Hmm"), delta("length"))], "tokens on reasoning"),
        ([fails(307, Location="/elsewhere")], "Check the URL"),
        ([lambda exchange: exchange.reply("<html>")], "did not stream"),
    ],
)
def test_a_fault_ends_that_run_with_its_steps_and_no_key(server, caplog, replies, message):
    caplog.set_level(logging.DEBUG)
    server.replies = [says(ACTION), *replies, says("Final Answer: Hello")]
    agent = Agent(ServerModel(server.url, api_key=f"{KEY}\n"))
    run = agent.run("What is 2 + 3?")
    assert run.outcome == "failed"
    assert message in run.error
    assert run.steps[0].observation == "5"
    assert KEY[:10] not in run.to_json() + caplog.text
    assert {each["Authorization"] for each in server.headers} == {f"Bearer {KEY}"}
    assert agent.run("Hi").answer == "Hello"


def test_a_server_that_is_down_is_named(monkeypatch):
    monkeypatch.setattr(connection, "RETRIES", 0)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = ServerModel(f"http://127.0.0.1:{unused.getsockname()[1]}", "tiny")
        with pytest.raises(ModelError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
            text_of(model)


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(connection, "SILENT_SECONDS", 0.3)
    server.replies = [stream(lambda exchange: exchange.rfile.read(1), whole=False)]
    with pytest.raises(ModelError, match="went silent"):
        text_of(ServerModel(server.url))


@pytest.mark.parametrize("began", [False, True])
def test_closing_hangs_up_even_on_a_silent_server(server, began):
    reached, hung_up = threading.Event(), threading.Event()

    def waits(exchange):
        reached.set()
        exchange.rfile.read(1)
        hung_up.set()

    server.replies = [stream(delta(content="a"), waits, whole=False) if began else waits]
    chunks = ServerModel(server.url).generate(ASK)
    while not reached.is_set():
        next(chunks)
    assert not hung_up.is_set()
    chunks.close()
    assert hung_up.wait(10)


def test_a_class_is_served_side_by_side(server):
    everyone = threading.Barrier(30, timeout=20)

    def echoes(exchange):
        everyone.wait()
        says(*json.loads(exchange.body)["messages"][0]["content"])(exchange)

    server.replies = [echoes] * 30
    model = ServerModel(server.url)
    names = [f"visitor {number}" for number in range(30)]
    requests = [Request([{"role": "user", "content": name}], 9) for name in names]
    with ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda request: text_of(model, request), requests)) == names


def test_warming_sends_nothing(server):
    Agent(ServerModel(server.url)).warm()
    assert not server.bodies


def test_counts_with_the_models_tokenizer_if_there_is_one(server, tmp_path):
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.save(str(tmp_path / "tokenizer.json"))
    text = "extraordinarily 12345"
    server.cards[0]["root"] = str(tmp_path)
    assert ServerModel(server.url).count_tokens(text) == 2
    del server.cards[0]["root"]
    assert ServerModel(server.url).count_tokens(text) == estimate_tokens(text) > 2


def test_never_imports_torch(server):
    server.replies = [says(ACTION), says("Final Answer: 5")]
    program = f"""
import sys
from react_ui import Agent
from react_ui.config import Config
from react_ui.agent.startup import model_for
print(Agent(model_for(Config(base_url={server.url!r}))).run("2 + 3?").answer)
print(sys.modules.keys() & {{"torch", "transformers"}})
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["5", "set()"]
