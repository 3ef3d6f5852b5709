"""llama.cpp as a Model for our own agent. It keeps its prompt cache, and pays for no grammar."""

import os
from collections.abc import Generator, Sequence

from llama_cpp import Llama
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from react_ui.models.protocol import Chunk, Message, Request


class LlamaCppModel:
    name = "llama.cpp"
    device = "CPU"
    context_tokens = 4096

    def __init__(self, path: str) -> None:
        cores = os.cpu_count()
        # Like llama-server's slots, so that a blank page does not evict the system prompt.
        self._llama, self._blank_page = (
            Llama(
                path,
                n_ctx=self.context_tokens,
                n_threads=cores,
                n_threads_batch=cores,
                flash_attn=False,
                verbose=False,
            )
            for _ in range(2)
        )
        self._format = Jinja2ChatFormatter(self._llama.metadata["tokenizer.chat_template"], "", "")

    def count_tokens(self, text: str) -> int:
        return len(self._encode(text))

    def render(self, messages: Sequence[Message]) -> str:
        return self._format(messages=list(messages)).prompt

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        prompt = self._encode(self.render(request.messages))
        slot = self._llama if request.stop or not request.max_tokens else self._blank_page
        tokens = slot.generate(prompt, temp=request.temperature, repeat_penalty=1.0)
        for count, token in enumerate(tokens):
            if token == self._llama.token_eos() or count == request.max_tokens:
                return
            yield Chunk(self._llama.detokenize([token]).decode(errors="ignore"), tokens=1)

    def _encode(self, text: str) -> list[int]:
        return self._llama.tokenize(text.encode(), add_bos=False, special=True)
