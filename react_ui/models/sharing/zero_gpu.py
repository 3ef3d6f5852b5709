"""A local model on ZeroGPU, where a GPU is lent to a forked worker for one call at a time."""

import importlib
import math
import os
import random
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace
from queue import SimpleQueue

from react_ui.errors import ModelError
from react_ui.models.chat import as_text
from react_ui.models.protocol import Chunk, Message, Model, Request
from react_ui.models.sharing.relay import News, relayed

# A call that asks for more than the visitor has left is refused, and one that overruns may be
# aborted. So a call asks for a usual step, and for a whole turn only after such an abort.
_USUAL_TOKENS = 200
_SECONDS_TO_START = 4
_CHARACTERS_READ_A_SECOND = 10_000
_TOKENS_WRITTEN_A_SECOND = 40
_MOST_SECONDS = 60
_TOUR = "The guided tour plays recorded runs, and needs no GPU."

_Results = Generator[Chunk | ModelError, None, None]


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def load_on_zero_gpu(load: Callable[[], Model]) -> Model:
    """Call this on the main thread before the page launches, which is when weights are packed."""
    spaces = importlib.import_module("spaces")  # it must patch torch before CUDA is touched
    model = load()

    def on_gpu(request: Request, seconds: int) -> _Results:
        # An exception would reach the parent as its class name alone, so it crosses as a value.
        try:
            yield from model.generate(request)
        except ModelError as error:
            yield ModelError(str(error))
        except Exception as error:
            yield ModelError(f"The model failed on the GPU. {type(error).__name__}: {error}")

    return _OnZeroGpu(model, spaces.GPU(on_gpu, duration=lambda request, seconds: seconds))


def start_without_a_gpu() -> None:
    """ZeroGPU stops an app that declares no work for a GPU, even if its model is on a server."""
    importlib.import_module("spaces").GPU(lambda: None)


def seconds_for(request: Request, most_tokens: int) -> int:
    characters = sum(len(as_text(message)) for message in request.messages)
    tokens = min(request.max_tokens, most_tokens) + request.reasoning_tokens
    work = characters / _CHARACTERS_READ_A_SECOND + tokens / _TOKENS_WRITTEN_A_SECOND
    return min(math.ceil(_SECONDS_TO_START + work), _MOST_SECONDS)


class _OnZeroGpu:
    replies_at_once = 1  # each call is lent a GPU of its own, out of the visitor's quota

    def __init__(self, model: Model, on_gpu: Callable[[Request, int], _Results]) -> None:
        self.name, self.device, self.context_tokens = model.name, model.device, model.context_tokens
        self._model = model
        self._on_gpu = on_gpu

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def render(self, messages: Sequence[Message]) -> str:
        return self._model.render(messages)

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        if not request.max_tokens:
            return  # a worker's cache may not outlive the call, so warming it would waste quota
        news: SimpleQueue[News] = SimpleQueue()
        unwanted = threading.Event()
        # Waiting for a GPU and giving it back both block, so a thread does them. It needs this
        # context, from which the platform learns whose quota to charge.
        work = (self._pump, request, news, unwanted)
        threading.Thread(target=copy_context().run, args=work, daemon=True).start()
        try:
            yield from relayed(news)
        finally:
            unwanted.set()

    def _pump(self, request: Request, news: SimpleQueue[News], unwanted: threading.Event) -> None:
        try:
            with closing(self._whole_turn(request)) as results:
                for result in results:
                    if unwanted.is_set():
                        break
                    news.put(result)
        except Exception as error:
            news.put(_explain(error))
        news.put(None)

    def _whole_turn(self, request: Request) -> _Results:
        if request.seed is None:  # so that a second call writes the same
            request = replace(request, seed=random.getrandbits(32))
        usual, written, started = seconds_for(request, _USUAL_TOKENS), "", math.inf
        try:
            with closing(self._on_gpu(request, usual)) as results:
                for result in results:
                    started = min(started, time.monotonic())  # queueing does not count
                    written += result.reasoning + result.text if isinstance(result, Chunk) else ""
                    yield result
            return
        except Exception:
            if time.monotonic() - started < usual - _SECONDS_TO_START:
                raise
        with closing(self._on_gpu(request, seconds_for(request, request.max_tokens))) as results:
            yield from _beyond(written, results)


def _beyond(written: str, results: Iterable[Chunk | ModelError]) -> _Results:
    """Leaves out the start of a turn, which the visitor already has."""
    for result in results:
        if isinstance(result, ModelError) or not written:
            yield result
            continue
        again = result.reasoning + result.text
        if not again.startswith(written[: len(again)]):
            yield ModelError("The shared GPU was taken back during a long step. Ask again.")
            return
        known, written = len(written), written[len(again) :]
        text = result.text[max(known - len(result.reasoning), 0) :]
        yield replace(result, reasoning=result.reasoning[known:], text=text, tokens=0)


def _explain(error: Exception) -> ModelError:
    """A refusal has a title and a message: in `detail`, or as attributes in an older `spaces`."""
    refusal = getattr(error, "detail", None) or vars(error)
    said = str(refusal.get("message", error)).strip().rstrip(".")
    if "quota" in refusal.get("title", "") and "No GPU" not in said:
        return ModelError(
            "Your free GPU time on Hugging Face is used up for now. Signing in there gives more. "
            f"{_TOUR} Hugging Face says: {said}."
        )
    return ModelError(f"The shared GPU could not run this step: {said}. Try again soon. {_TOUR}")
