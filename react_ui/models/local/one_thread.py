"""All of torch's work happens on one thread.

Each thread that calls torch gets its own OpenMP team, and once the teams outnumber the cores they
sleep between operations instead of spinning. A web server calls from many threads.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")


@cache
def _thread_of(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix="model")


def model_thread() -> ThreadPoolExecutor:
    # By process, because a forked GPU worker inherits the pool but not its thread.
    return _thread_of(os.getpid())


def on_model_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    return model_thread().submit(function, *arguments).result()
