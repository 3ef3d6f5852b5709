"""llama.cpp as a Model for our own agent. It keeps its prompt cache, and pays for no grammar."""

import os
from collections.abc import Generator, Sequence

from llama_cpp import Llama
from transformers import AutoTokenizer

from react_ui.models.protocol import Chunk, Message, Request


class LlamaCppModel:
    device = "CPU"
    context_tokens = 8192
    replies_at_once = 1

    def __init__(self, path: str, name: str) -> None:
        self.name = name  # so that it gets the same profile
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        cores = os.cpu_count()
        self._llama = Llama(
            path,
            n_ctx=self.context_tokens,
            n_threads=cores,
            n_threads_batch=cores,
            flash_attn=False,
            verbose=False,
        )

    def count_tokens(self, text: str) -> int:
        return len(self._encode(text))

    def render(self, messages: Sequence[Message]) -> str:
        return self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        prompt = self._encode(self.render(request.messages))
        tokens = self._llama.generate(prompt, temp=request.temperature, repeat_penalty=1.0)
        for count, token in enumerate(tokens):
            if token == self._llama.token_eos() or count == request.max_tokens:
                return
            yield Chunk(self._llama.detokenize([token]).decode(errors="ignore"), tokens=1)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)
