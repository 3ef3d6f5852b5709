"""A transformers chat model, behind the Model protocol."""

import re
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import TypeVar

import jinja2
from tokenizers.decoders import DecodeStream
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from react_ui.errors import ModelError
from react_ui.models.local.cache import shared_length
from react_ui.models.local.decoding import Decoder
from react_ui.models.local.drafting import stock_phrases
from react_ui.models.local.engine import Engine
from react_ui.models.local.grammar import Grammars
from react_ui.models.local.odds import odds_of
from react_ui.models.local.one_thread import on_model_thread
from react_ui.models.protocol import Chunk, Message, Request

Result = TypeVar("Result")


class LocalModel:
    def __init__(
        self,
        name: str,
        network: PreTrainedModel,
        tokenizer: PreTrainedTokenizerFast,
        context_tokens: int,
    ) -> None:
        self.name = name
        self.device = "CPU" if network.device.type == "cpu" else "GPU"
        self.context_tokens = context_tokens
        self.engine = Engine(network, context_tokens)
        self.tokenizer = tokenizer
        ends = network.generation_config.eos_token_id
        ends = [tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        self._phrases = stock_phrases(self.encode)
        special = [each.content for each in tokenizer.added_tokens_decoder.values() if each.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def count_tokens(self, text: str) -> int:
        return len(self.encode(text))

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def render(self, messages: Sequence[Message]) -> str:
        chat = [{"role": m["role"], "content": self._as_text(m["content"])} for m in messages]
        try:
            return self._apply_template(chat)
        except jinja2.TemplateError:  # some templates refuse a system message
            system, first, *rest = chat
            merged = {**first, "content": f"{system['content']}\n\n{first['content']}"}
            return self._apply_template([merged, *rest])

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        chunks = self._generate(request)
        try:
            while chunk := on_model_thread(next, chunks, None):
                yield chunk
        except (MemoryError, RuntimeError) as error:
            if not (isinstance(error, MemoryError) or "memory" in str(error)):
                raise
            raise ModelError(
                "The model ran out of memory. Start a new chat, or use a smaller model."
            ) from error

    def _generate(self, request: Request) -> Generator[Chunk, None, None]:
        prompt = self.encode(self.render(request.messages))
        if len(prompt) + request.max_tokens > self.context_tokens:
            raise ModelError(f"This is more than the model's {self.context_tokens:,} tokens.")
        if not request.max_tokens:
            _ = self._grammars
            yield from _patiently(self.engine.logits(prompt, 1, request))
            return
        matcher = self._grammars.start(request.grammar) if request.grammar else None
        endings = [self._grammars.encode(text) for text in request.endings] if matcher else []
        decoder = Decoder(self.engine, prompt, request, matcher, self._ends, endings, self._phrases)
        stream = DecodeStream(skip_special_tokens=True)
        # Weighing a road not taken means going back, which a recurrent model cannot do cheaply.
        text, choices = "", request.choices if self.engine.rewinds else ()
        while not decoder.over:
            tokens = yield from _patiently(decoder.advance())
            new = "".join(stream.step(self.tokenizer.backend_tokenizer, t) or "" for t in tokens)
            text += new
            odds: tuple[float, ...] = ()
            if taken := next((choice for choice in choices if choice in text), None):
                odds = yield from _patiently(self._odds(decoder, len(prompt), choices, taken))
                choices = ()
            yield Chunk(new, len(tokens), odds=odds, cut_off=decoder.over and not decoder.complete)

    def _odds(
        self, decoder: Decoder, start: int, choices: Sequence[str], taken: str
    ) -> Generator[None, None, tuple[float, ...]]:
        # After a newline, as written: at the very start some tokenizers add a space.
        newline = self.encode("\n")
        encoded = [self.encode(f"\n{choice}") for choice in choices]
        options = [tokens[shared_length(tokens, newline) :] for tokens in encoded]
        written = options[choices.index(taken)][:-1]  # its last token may have merged with more
        tokens = decoder.tokens
        for at in range(len(tokens) - len(written), start - 1, -1):
            if tokens[at : at + len(written)] == written:
                return (yield from odds_of(tokens[:at], options, decoder.logits_after))
        return ()

    @cached_property
    def _grammars(self) -> Grammars:
        width = self.engine.network.config.get_text_config().vocab_size
        return Grammars(self.tokenizer, width, self._ends)

    def _as_text(self, content: str) -> str:
        """A zero-width space keeps a marker in a file or web page from ending the turn."""
        return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", content)

    def _apply_template(self, chat: list[dict[str, str]]) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )


def _patiently(work: Generator[None, None, Result]) -> Generator[Chunk, None, Result]:
    """Runs `work`, with an empty chunk at each of its pauses."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        yield Chunk()
