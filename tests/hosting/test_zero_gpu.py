import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from stand_in import serving

from react_ui import ModelError, ScriptedModel
from react_ui.agent.startup import model_for
from react_ui.config import Config
from react_ui.models.protocol import Chunk, Request
from react_ui.models.sharing import zero_gpu
from react_ui.models.sharing.zero_gpu import on_zero_gpu, seconds_for


@pytest.fixture(scope="module")
def visited(tmp_path_factory):
    """What the visitors got, and what the platform's scheduler was asked."""
    if sys.platform != "linux":
        pytest.skip("ZeroGPU workers need Linux")
    calls = []

    def scheduler(exchange):
        url = urlsplit(exchange.path)
        query = dict(parse_qsl(url.query))
        calls.append((url.path, query))
        if query.get("token") == "spent":
            return exchange.reply({"left": 3, "wait": 3600}, 429)
        granted = {"idle": True, "nvidiaIndex": 0, "nvidiaUUID": "0", "allowToken": str(len(calls))}
        exchange.reply(granted)

    home = tmp_path_factory.mktemp("zero")
    (home / "cgroup").write_text("0::/test\n")
    with serving(scheduler) as url:
        variables = {
            "HOME": str(home),
            "SPACES_ZERO_GPU": "true",
            "SPACES_ZERO_DEVICE_API_URL": url,
            "ZEROGPU_PROC_SELF_CGROUP_PATH": str(home / "cgroup"),
        }
        program = [sys.executable, Path(__file__).with_name("zero_gpu_visitor.py")]
        printed = subprocess.check_output(program, env=os.environ | variables, timeout=120)
    return json.loads(printed.splitlines()[-1]), calls


def test_generation_is_in_a_worker_and_tools_are_in_the_parent(visited):
    results, _ = visited
    assert int(results["a"]["answer"].split()[-1]) != results["parent"]
    assert results["a"]["seen"][0] == "parent"


def test_errors_keep_their_message_and_cost_one_run(visited):
    results, _ = visited
    assert results["b"]["error"] == "Shorten the question."
    assert "CUDA is out of memory" in results["c"]["error"]
    assert "aborted" in results["d"]["error"]
    assert results["f"]["answer"].startswith("The worker is")


def test_a_spent_quota_points_to_the_tour(visited):
    error = visited[0]["spent"]["error"]
    assert "used up" in error
    assert "tour" in error
    assert "1:00:00" in error


def test_each_step_is_charged_to_its_visitor_and_given_back(visited):
    _, calls = visited
    asked = [query for path, query in calls if path == "/schedule"]
    assert [query.get("token") for query in asked] == [*"aabcde", "spent", *"ff"]  # no warm-up
    assert sum(path == "/release" for path, _ in calls) == len(asked) - 1
    assert all(int(query["durationSeconds"]) <= 15 for query in asked)


def test_a_step_asks_for_a_small_part_of_a_visitors_two_minutes():
    def seconds(characters, tokens, most=zero_gpu._USUAL_TOKENS):
        return seconds_for(Request([{"role": "user", "content": "x" * characters}], tokens), most)

    assert seconds(100, 50) < seconds(8000, 1536) == 10 < seconds(50_000, 1536)
    assert seconds(100, 9000, 9000) == 60


@pytest.mark.parametrize("again", [["a", "bc", "d"], ["abcd"], ["a", "x"]])
def test_a_long_step_that_is_aborted_goes_on_with_more_time(monkeypatch, again):
    asked, clock = [], itertools.count(step=20)
    monkeypatch.setattr(zero_gpu, "time", SimpleNamespace(monotonic=lambda: next(clock)))

    def on_gpu(request, seconds):
        asked.append((seconds, request.seed))
        yield from map(Chunk, again if asked[1:] else ["ab"])
        if not asked[1:]:
            raise RuntimeError("GPU task aborted")

    chunks = zero_gpu._OnZeroGpu(ScriptedModel([]), on_gpu).generate(Request([], 1000))
    if "x" in again:
        with pytest.raises(ModelError, match="taken back"):
            list(chunks)
    else:
        assert "".join(chunk.text for chunk in chunks) == "abcd"
    (short, seed), (long, same_seed) = asked
    assert short < long and seed == same_seed is not None


def test_a_space_whose_model_is_on_a_server_still_declares_gpu_work(monkeypatch):
    declared = []
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=declared.append))
    with serving(lambda exchange: exchange.reply({"data": [{"id": "small"}]})) as url:
        assert model_for(Config(base_url=url)).name == "small"
    assert len(declared) == 1


@pytest.mark.parametrize(("value", "expected"), [("true", True), ("1", True), ("false", False)])
def test_knows_the_platform(monkeypatch, value, expected):
    monkeypatch.setenv("SPACES_ZERO_GPU", value)
    assert on_zero_gpu() is expected
