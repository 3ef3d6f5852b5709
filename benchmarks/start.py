"""A first start against a second, each in a new process, with its peak memory.

python benchmarks/start.py
"""

import os
import subprocess
import sys
import tempfile
import time

START = """
import resource
from react_ui import Agent
from react_ui import load_model
Agent(load_model()).warm()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as assets:
        for name in ("First", "Second"):
            started = time.perf_counter()
            environment = os.environ | {"HF_ASSETS_CACHE": assets}
            kilobytes = int(subprocess.check_output([sys.executable, "-c", START], env=environment))
            seconds = time.perf_counter() - started
            print(f"{name} start: {seconds:.0f} s, peak {kilobytes / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
