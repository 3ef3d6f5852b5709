import json
import logging
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from stand_in import serving
from tokenizers import Tokenizer, models, pre_tokenizers

from react_ui import Agent
from react_ui.errors import ModelError
from react_ui.models import connection
from react_ui.models.counting import estimate_tokens
from react_ui.models.protocol import Request
from react_ui.models.server import ServerModel

KEY = "sk-made-up-for-this-test"
ASK = Request([{"role": "user", "content": "Hi"}], 50, grammar='root ::= "a"', stop=("\nEnd",))
ACTION = "Thought: Add.\nAction: calculator\nAction Input: 2 + 3"


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def stream(*events, whole=True):
    """A callable among the events is run at that point."""

    def respond(exchange):
        exchange.send_response(200)
        exchange.send_header("Content-Type", "text/event-stream")
        exchange.send_header("Transfer-Encoding", "chunked")
        exchange.end_headers()
        exchange.close_connection = True
        for event in events:
            if callable(event):
                event(exchange)
                continue
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            line = f": ping\n\ndata: {data}\n\n".encode()
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        if whole:
            exchange.wfile.write(b"0\r\n\r\n")

    return respond


def says(*pieces, finish="stop"):
    return stream(*(delta(content=piece) for piece in pieces), delta(finish), "[DONE]")


def fails(status, message="Oops", **headers):
    return lambda exchange: exchange.reply({"error": {"message": message}}, status, **headers)


class StandIn:
    def __init__(self):
        self.cards = [{"id": "tiny", "owned_by": "library"}]
        self.listing = lambda exchange: exchange.reply({"data": self.cards})
        self.replies, self.bodies, self.keys = [], [], []

    def __call__(self, exchange):
        self.keys.append(exchange.headers["Authorization"])
        if exchange.path == "/v1/models":
            return self.listing(exchange)
        assert exchange.path == "/v1/chat/completions"
        self.bodies.append(json.loads(exchange.body))
        self.replies.pop(0)(exchange)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS", (0.01,) * 3)
    stand_in = StandIn()
    with serving(stand_in) as url:
        stand_in.url = f"{url}/v1"
        yield stand_in


def text_of(model, request=ASK):
    return "".join(chunk.text for chunk in model.generate(request))


def test_streams_with_only_the_fields_that_every_server_takes(server):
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
            "stop": ["\nEnd"],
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


def test_vllm_and_llama_cpp_get_the_grammar_and_say_their_context(server):
    server.replies = [says("a"), says("a")]
    server.cards = [{"id": "tiny", "owned_by": "vllm", "max_model_len": 32_000}]
    vllm = ServerModel(server.url)
    server.cards = [{"id": "tiny.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 2048}}]
    llama = ServerModel(server.url, "any name")
    assert text_of(vllm) == text_of(llama) == "a"
    assert server.bodies[0]["structured_outputs"] == {"grammar": ASK.grammar}
    assert server.bodies[1]["grammar"] == ASK.grammar
    assert 31_000 < vllm.context_tokens < 32_000
    assert 1_900 < llama.context_tokens < 2_048
    assert ServerModel(server.url, context_tokens=1500).context_tokens == 1500


def test_a_refused_grammar_is_left_to_the_reader(server):
    server.cards[0]["owned_by"] = "llamacpp"
    server.replies = [fails(400, "Failed to parse grammar"), says("b")]
    assert text_of(ServerModel(server.url)) == "b"
    assert ["grammar" in body for body in server.bodies] == [True, False]


def test_several_models_need_a_name(server):
    server.cards.append({"id": "large"})
    with pytest.raises(ModelError, match="tiny, large"):
        ServerModel(server.url)


def test_starts_before_the_server_is_ready(server):
    server.cards[0]["owned_by"] = "llamacpp"
    ready, server.listing = server.listing, fails(503, "Loading model")
    model = ServerModel(server.url, "tiny")
    server.listing, server.replies = ready, [says("a")]
    assert text_of(model) == "a"
    assert "grammar" in server.bodies[0]


def test_a_server_with_no_list_of_models_works(server):
    server.listing, server.replies = fails(404), [says("a")]
    assert text_of(ServerModel(server.url, "tiny")) == "a"


def test_separate_reasoning_becomes_the_thought(server):
    events = delta(reasoning_content="Easy"), delta(reasoning="."), delta("stop", content="Hello")
    server.replies = [stream(*events)]
    run = Agent(ServerModel(server.url)).run("Hi")
    assert (run.steps[0].thought, run.answer) == ("Easy.", "Hello")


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
    assert set(server.keys) == {f"Bearer {KEY}"}
    assert agent.run("Hi").answer == "Hello"


def test_a_server_that_is_down_is_named(server):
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
    assert ServerModel(server.url, str(tmp_path)).count_tokens(text) == 2
    assert ServerModel(server.url).count_tokens(text) == estimate_tokens(text) == 12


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
