"""A local model on ZeroGPU, where a GPU is lent to a forked worker for one call at a time."""

import importlib
import math
import os
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from contextvars import copy_context
from queue import SimpleQueue

from react_ui.errors import ModelError
from react_ui.models.protocol import Chunk, Message, Model, Request
from react_ui.models.sharing.relay import News, relayed

# Estimates for a turn of full length. A call that overruns may be aborted, but one that asks for
# more than a visitor's remaining quota is refused, so they are not padded further.
_SECONDS_TO_START = 5
_CHARACTERS_READ_A_SECOND = 10_000
_TOKENS_WRITTEN_A_SECOND = 40
_MOST_SECONDS = 60
_TOUR = "The guided tour plays recorded runs, and needs no GPU."


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def load_on_zero_gpu(load: Callable[[], Model]) -> Model:
    """Call this on the main thread before the page launches, which is when weights are packed."""
    spaces = importlib.import_module("spaces")  # it must patch torch before CUDA is touched
    model = load()

    def on_gpu(request: Request) -> Generator[Chunk | ModelError, None, None]:
        # An exception would reach the parent as its class name alone, so it crosses as a value.
        try:
            yield from model.generate(request)
        except ModelError as error:
            yield ModelError(str(error))
        except Exception as error:
            yield ModelError(f"The model failed on the GPU. {type(error).__name__}: {error}")

    return _OnZeroGpu(model, spaces.GPU(on_gpu, duration=seconds_for))


def seconds_for(request: Request) -> int:
    characters = sum(len(message["content"]) for message in request.messages)
    work = characters / _CHARACTERS_READ_A_SECOND + request.max_tokens / _TOKENS_WRITTEN_A_SECOND
    return min(math.ceil(_SECONDS_TO_START + work), _MOST_SECONDS)


class _OnZeroGpu:
    replies_at_once = 1  # each call is lent a GPU of its own, out of the visitor's quota

    def __init__(
        self, model: Model, on_gpu: Callable[[Request], Generator[Chunk | ModelError, None, None]]
    ) -> None:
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
            with closing(self._on_gpu(request)) as results:
                for result in results:
                    if unwanted.is_set():
                        break
                    news.put(result)
        except Exception as error:
            news.put(_explain(error))
        news.put(None)


def _explain(error: Exception) -> ModelError:
    """The platform refuses with a gradio.Error, which has a title and a message."""
    said = str(getattr(error, "message", error)).strip().rstrip(".")
    if "quota" in getattr(error, "title", "") and "No GPU" not in said:
        return ModelError(
            "Your free GPU time on Hugging Face is used up for now. Signing in there gives more. "
            f"{_TOUR} Hugging Face says: {said}."
        )
    return ModelError(f"The shared GPU could not run this step: {said}. Try again soon. {_TOUR}")
