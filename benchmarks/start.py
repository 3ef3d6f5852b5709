"""A first start against a second, each in a new process, to the first word of a thought.

.venv/bin/python benchmarks/start.py
"""

import os
import subprocess
import sys
import tempfile
import time

START = """
import os, resource
from react_ui import Agent
from react_ui import load_model
from react_ui.events import Wrote
agent = Agent(load_model())
agent.warm()
next(event for event in agent.stream("What is 48,271 times 9,613?") if isinstance(event, Wrote))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, flush=True)
os._exit(0)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as assets:
        for name in ("First", "Second"):
            started = time.perf_counter()
            environment = os.environ | {"HF_ASSETS_CACHE": assets}
            kilobytes = int(subprocess.check_output([sys.executable, "-c", START], env=environment))
            seconds = time.perf_counter() - started
            print(f"{name} start: {seconds:.0f} s, peak {kilobytes * 1024 / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
