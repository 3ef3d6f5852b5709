"""Many visitors on a page of its own, on loopback and the scripted model.

.venv/bin/python benchmarks/load.py
"""

import asyncio
import json
import os
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import psutil

VISITOR = re.compile(r"visitor (\d+)")
MAX_SECONDS = 600


def run_server():
    from react_ui import ScriptedModel
    from react_ui.config import Config
    from react_ui.ui import limits, serve

    def turn(prompt):
        model.prompts.clear()  # it keeps each one, which would look like a leak
        number = VISITOR.findall(prompt)[-1]
        thought = f"Thought: This is for visitor {number}, and I work it out with some care."
        if f"Observation: {number}" in prompt:
            return f"{thought}\nFinal Answer: Done for visitor {number}."
        return f"{thought}\nAction: calculator\nAction Input: {number} + 0"

    limits.SECONDS_TO_COME_BACK = 1
    model = ScriptedModel(turn, seconds_per_token=0.02)
    serve(Config(), model=model)


class Visits:
    """Each visit makes the requests that a browser tab makes."""

    def __init__(self, http, config):
        self.http = http
        self.events = {each["api_name"]: each for each in config["dependencies"]}
        values = {each["id"]: each["props"].get("value") for each in config["components"]}
        self.settings = [values[id] for id in self.events["work"]["inputs"]]
        self.script = self.events["work"]["outputs"][0]

    async def visit(self, number, fate, attach):
        tab = secrets.token_hex(6)
        envelope = {"component_id": self.script, "fn_name": "call", "session_hash": tab}

        async def request(name, **data):
            body = envelope | {"data": {"do": name, **data}}
            return (await self.http.post("/component_server/", json=body)).json()

        async def trigger(name, event_data, data=()):
            body = {"fn_index": self.events[name]["id"], "session_hash": tab, "data": data}
            joined = await self.http.post("/queue/join", json=body | {"event_data": event_data})
            joined.raise_for_status()

        async with self.http.stream("GET", f"/heartbeat/{tab}"):
            key = (await request("open", key="", records=[]))["key"]
            await trigger("arrived", key)
            await self.http.get(f"/queue/data?session_hash={tab}")
            if attach:
                form = envelope | {"do": "attach", "key": key}
                table = {"file": ("a.csv", f"who,n\nvisitor {number},1\n".encode())}
                reply = await self.http.post("/component_server/", data=form, files=table)
                assert reply.json()["outline"]["unsent"]
            started, heard = time.perf_counter(), []
            ask = {"do": "ask", "key": key, "question": f"I am visitor {number}."}
            await trigger("work", ask | {"tools": ["calculator"]}, self.settings)
            act_at = random.Random(number).randint(1, 4)
            async with self.http.stream("GET", f"/queue/data?session_hash={tab}") as stream:
                async for line in stream.aiter_lines():
                    if '"output"' in line:
                        heard.append(line)
                        if len(heard) == act_at and fate == "disconnect":
                            break
                        if len(heard) == act_at and fate == "stop":
                            await request("stop", key=key)
            seconds = time.perf_counter() - started
        return _verdict(number, fate, heard), seconds

    async def wave(self, first, count, at_once, fates):
        chance, room = random.Random(first), asyncio.Semaphore(at_once)

        async def in_turn(number, fate):
            async with room:
                return await self.visit(number, fate, attach=number % 50 == 0)

        numbers = range(first, first + count)
        return await asyncio.gather(*(in_turn(n, chance.choice(fates)) for n in numbers))


def _verdict(number, fate, heard):
    # Other numbers may be this one half written.
    if any(not str(number).startswith(other) for other in VISITOR.findall("".join(heard))):
        return "CROSSED"
    if fate == "disconnect":
        return "disconnected"
    last = json.loads(json.loads(heard[-1].removeprefix("data: "))["output"]["data"][0])
    state = last.get("state") or last["error"]
    if state == "answered" and "Done for visitor" in "".join(heard):
        return "answered"
    return "stopped" if (fate, state) == ("stop", "stopped") else "LOST"


async def measure(url, server, folder):
    calm, rough = ["finish"], ["finish", "finish", "stop", "disconnect"]
    waves = [(30, 30, calm), (300, 300, calm), *[(500, 30, rough)] * 2]
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    sound = True
    print("| Runs | At once | Outcomes | Median s | Slowest s | MB | Threads | Files |")
    print("|---|---|---|---|---|---|---|---|")
    async with httpx.AsyncClient(base_url=f"{url}gradio_api", timeout=120, limits=limits) as http:
        visits = Visits(http, (await http.get(f"{url}config")).json())
        for index, (count, at_once, fates) in enumerate(waves, 1):
            results = await visits.wave(index * 100_000, count, at_once, fates)
            # Idle threads are let go at the next request after ten seconds.
            await asyncio.sleep(11)
            await visits.visit(1, "finish", attach=False)
            outcomes = Counter(verdict for verdict, _ in results)
            seconds = [each for verdict, each in results if verdict == "answered"]
            files = sum(path.is_file() for path in folder.rglob("*"))
            sound &= not (outcomes["LOST"] or outcomes["CROSSED"] or files)
            told = ", ".join(f"{times} {verdict}" for verdict, times in outcomes.most_common())
            print(
                f"| {count} | {at_once} | {told}"
                f" | {statistics.median(seconds):.1f} | {max(seconds):.1f}"
                f" | {server.memory_info().rss >> 20} | {server.num_threads()} | {files} |",
                flush=True,
            )
    return sound


def main():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, "--server"]
        environment = os.environ | {"TMPDIR": folder}
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                url = next(line for line in server.stdout if " is at " in line).split()[-1]
                work = asyncio.wait_for(measure(url, server, Path(folder)), MAX_SECONDS)
                sound = asyncio.run(work)
            finally:
                server.terminate()
    sys.exit(not sound)


if __name__ == "__main__":
    run_server() if sys.argv[1:] == ["--server"] else main()
