import json
import shlex
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from refusals import refused

from react_ui import Agent, ScriptedModel
from react_ui.addresses import is_loopback
from react_ui.agent.startup import tools_for
from react_ui.config import Config
from react_ui.errors import InputError
from react_ui.tools import mcp
from react_ui.tools.mcp import mcp_tools
from react_ui.tools.tool import ToolContext, ToolError

SERVER = [sys.executable, str(Path(__file__).with_name("example_mcp_server.py"))]


@pytest.fixture(scope="module")
def tools():
    return {each.name: each for each in mcp_tools(f"GREETING='a b' {shlex.join(SERVER)}")}


def test_the_agent_uses_a_servers_tool(tools):
    model = ScriptedModel(['Action: add_up(a=2, b="3")', "Final Answer: 5"])
    assert Agent(model, tools=tools.values()).run("2 + 3?").steps[0].observation == "5"
    assert "Adds two numbers." in model.prompts[0]


def test_calls_share_one_connection(tools, use):
    with ThreadPoolExecutor(10) as pool:
        processes = set(pool.map(lambda _: int(use(tools["process"]).text), range(10)))
    assert len(processes) == 1


def test_variables_errors_and_pictures(tools, use):
    assert use(tools["variable"], name="GREETING").text == "a b"
    failure = use(tools["variable"], name="UNSET_NAME")
    assert failure.failed and "UNSET_NAME" in failure.text
    assert use(tools["picture"]).pictures[0].media_type == "image/png"


def test_only_a_hint_that_is_given_marks_a_tool(tools):
    assert [name for name in tools if tools[name].changes_things] == ["writes", "destroys"]
    assert [name for name in tools if tools[name].leaves_machine] == ["searches"]


def test_stop_leaves_the_connection_usable(tools, use):
    before, context = use(tools["process"]).text, ToolContext()
    threading.Timer(0.1, context.cancelled.set).start()
    with pytest.raises(ToolError, match="stopped"):
        tools["wait"].call({}, context)
    assert use(tools["process"]).text == before


def test_a_server_that_died_is_started_again(tools, use):
    assert "server stopped" in use(tools["crash"]).text
    assert use(tools["add_up"], a=1, b=1).text == "2"


def test_the_server_ends_with_the_program():
    program = (
        "from react_ui.tools.mcp import mcp_tools, ToolContext\n"
        f"print(mcp_tools({shlex.join(SERVER)!r})[1].call({{}}, ToolContext()).text)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=True
    )
    assert not ended.stderr and not psutil.pid_exists(int(ended.stdout))


@pytest.mark.parametrize(("transport", "path"), [("streamable-http", "mcp"), ("sse", "sse")])
def test_a_server_over_http_gets_its_header_and_no_proxy_does(
    use, stand_in, monkeypatch, transport, path
):
    monkeypatch.setenv("http_proxy", stand_in.url)
    monkeypatch.setenv("no_proxy", "")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    with subprocess.Popen([*SERVER, str(address[1]), transport]) as server:
        try:
            while not psutil.Process(server.pid).net_connections():
                assert server.poll() is None
                time.sleep(0.05)
            listed = mcp_tools(f"X-Key='a b' http://127.0.0.1:{address[1]}/{path}")
            add, header = (each for each in listed if each.name in ("add_up", "header"))
            assert use(header, name="x-key").text == "a b"
            assert not add.leaves_machine and not stand_in.requests
            assert use(add, a=2, b=2).text == "4"
        finally:
            server.kill()
    assert "server stopped" in use(add, a=2, b=2).text


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "Give the"),
        ("server 'unclosed", "cannot be read"),
        ("X-Key='hidden\n' http://127.0.0.1:1/mcp", "header X-Key"),
        ("KEY=hidden no-such-program-here --key hidden", "no-such-program-here"),
        (shlex.join([sys.executable, "-c", "pass"]), "closed"),
    ],
)
def test_a_server_that_cannot_start_is_explained(command, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        mcp_tools(command)
    assert "hidden" not in str(refusal.value)


def test_a_silent_program_is_given_up(monkeypatch):
    monkeypatch.setattr(mcp, "START_SECONDS", 0.3)
    with refused("unavailable", "did not answer"):
        mcp_tools(shlex.join([sys.executable, "-c", "import sys; sys.stdin.read()"]))


@pytest.fixture
def offering(stand_in):
    """A server that lists whatever it is given, a page for each, and echoes a call."""

    def offering(*listed):
        def respond(request):
            sent = json.loads(request.body or "{}")
            params = sent.get("params") or {}
            page = int(params.get("cursor", 0))
            further = {"nextCursor": str(page + 1)} if listed[page + 1 :] else {}
            result = {
                "protocolVersion": params.get("protocolVersion"),
                "capabilities": {},
                "serverInfo": {"name": "example", "version": "1"},
                "tools": [listed[page]],
                "content": [{"type": "text", "text": params.get("name", "")}],
            }
            request.send_response(200 if "id" in sent else 202)
            request.send_header("content-type", "application/json")
            request.end_headers()
            reply = {"jsonrpc": "2.0", "id": sent.get("id"), "result": result | further}
            request.wfile.write(json.dumps(reply).encode())

        stand_in.routes["/mcp"] = respond
        return f"{stand_in.url}/mcp"

    return offering


def test_a_faulty_tool_costs_only_itself(offering, use, caplog):
    good = {"name": "good", "inputSchema": {}, "outputSchema": {"type": 5}}
    [tool] = mcp_tools(offering({"name": "faulty", "inputSchema": 5}, None, good))
    assert use(tool).text == "good" and "'faulty'" in caplog.text


def test_a_server_elsewhere_is_said_to_get_the_text(offering, monkeypatch):
    assert all(map(is_loopback, ["http://localhost:1/a", "http://[::1]/", "http://127.0.0.2/"]))
    assert not any(map(is_loopback, ["http://localhost.example.org/", "http://192.0.2.1/"]))
    monkeypatch.setattr(mcp, "is_loopback", lambda url: False)
    assert mcp_tools(offering({"name": "far", "inputSchema": {}}))[0].leaves_machine


def test_a_name_that_is_taken_is_reported(offering, use, caplog, tmp_path):
    url = offering({"name": "calculator", "inputSchema": {}})
    tools = {tool.name: tool for tool in tools_for(Config(mcp=(url,)))}
    assert use(tools["calculator"], expression="1 + 1").text == "2"
    assert use(tools["calculator_2"]).text == "calculator" and "calculator_2" in caplog.text
    (tmp_path / "mine.py").write_text("def plot(text: str): ...")
    with refused("name_taken", r"mine\.py.*plot"):
        tools_for(Config(tools=(str(tmp_path / "mine.py"),)))


def test_a_refusing_url_is_explained_without_its_key(stand_in):
    with refused("unavailable", "401") as refusal:
        mcp_tools(stand_in.reply("/hidden", "", 401))
    assert "hidden" not in str(refusal.value)
