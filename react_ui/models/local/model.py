"""A transformers chat model, behind the Model protocol."""

import re
from collections.abc import Generator, Sequence

import jinja2
from tokenizers.decoders import DecodeStream
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from react_ui.errors import ModelError
from react_ui.models.local.batch import Batch, Writing
from react_ui.models.local.cache import shared_length
from react_ui.models.local.decoding import Decoder
from react_ui.models.local.drafting import Drafter, stock_phrases
from react_ui.models.local.engine import Engine, Logits, Read
from react_ui.models.local.grammar import Grammars
from react_ui.models.local.odds import odds_of
from react_ui.models.local.saved_prompts import SavedPrompts
from react_ui.models.protocol import Chunk, Message, Request

_LONGEST_CHOICE_TOKENS = 64  # with whatever the same pass wrote after it


class LocalModel:
    """Any number of threads may generate at once."""

    def __init__(
        self,
        name: str,
        network: PreTrainedModel,
        tokenizer: PreTrainedTokenizerFast,
        engine: Engine,
        context_tokens: int,
        saved_prompts: SavedPrompts | None = None,
    ) -> None:
        self.name = name
        self.device = "CPU" if network.device.type == "cpu" else "GPU"
        self.context_tokens = context_tokens
        self.network, self.tokenizer, self.engine = network, tokenizer, engine
        self.replies_at_once = engine.most_replies
        self._batch = Batch(engine)
        self._saved_prompts = saved_prompts
        ends = network.generation_config.eos_token_id
        ends = [tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        width = network.config.get_text_config().vocab_size
        self._grammars = Grammars(tokenizer, width, self._ends)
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
        prompt = self.encode(self.render(request.messages))
        if len(prompt) + request.max_tokens > self.context_tokens:
            raise ModelError(f"This is more than the model's {self.context_tokens:,} tokens.")
        work = self._write if request.max_tokens else self._read
        try:
            yield from self._batch.write(work(prompt, request))
        except (MemoryError, RuntimeError) as error:
            if not (isinstance(error, MemoryError) or "memory" in str(error)):
                raise
            raise ModelError(
                "The model ran out of memory. Start a new chat, or use a smaller model."
            ) from error

    def _read(self, prompt: list[int], request: Request) -> Writing:
        saved = self._saved_prompts if request.lasting else None
        restored = saved.restore(prompt) if saved else 0
        yield Read(prompt)
        if saved:
            saved.save(prompt, restored)

    def _write(self, prompt: list[int], request: Request) -> Writing:
        matcher = self._grammars.start(request.grammar) if request.grammar else None
        # Checking a draft and weighing a road not taken both mean going back.
        drafter = Drafter(self._ends, self._phrases) if self.engine.rewinds else None
        text, choices = "", request.choices if self.engine.rewinds else ()
        decoder = Decoder(prompt, request, matcher, self._ends, drafter)
        stream = DecodeStream(skip_special_tokens=True)
        while not decoder.over:
            tokens = yield from decoder.advance(self._batch.size)
            new = "".join(stream.step(self.tokenizer.backend_tokenizer, t) or "" for t in tokens)
            text += new
            odds: tuple[float, ...] = ()
            if taken := next((choice for choice in choices if choice in text), None):
                odds = yield from self._odds(decoder, len(prompt), choices, taken)
                choices = ()
            yield Chunk(new, len(tokens), odds=odds, cut_off=decoder.over and not decoder.complete)

    def _odds(
        self, decoder: Decoder, start: int, choices: Sequence[str], taken: str
    ) -> Generator[Read, Logits, tuple[float, ...]]:
        # After a newline, as written: at the very start some tokenizers add a space.
        newline = self.encode("\n")
        encoded = [self.encode(f"\n{choice}") for choice in choices]
        options = [tokens[shared_length(tokens, newline) :] for tokens in encoded]
        tokens = decoder.tokens
        # Found by its text, since the model may have divided that into other tokens.
        for at in reversed(range(start, len(tokens))[-_LONGEST_CHOICE_TOKENS:]):
            if self.tokenizer.backend_tokenizer.decode(tokens[at:]).startswith(taken):
                return (yield from odds_of(tokens[:at], options, decoder.logits_after))
        return ()

    def _as_text(self, content: str) -> str:
        """A zero-width space keeps a marker in a file or web page from ending the turn."""
        return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", content)

    def _apply_template(self, chat: list[dict[str, str]]) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )
