"""A transformers chat model, behind the Model protocol."""

from collections.abc import Generator, Sequence
from dataclasses import replace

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
from react_ui.models.local.template import ChatTemplate, opens_reasoning
from react_ui.models.protocol import THINK_CLOSE, Chunk, Message, Request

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
        self._template = ChatTemplate(tokenizer)

    def count_tokens(self, text: str) -> int:
        return len(self.encode(text))

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def render(self, messages: Sequence[Message]) -> str:
        return self._template.render(messages)

    def generate(self, request: Request) -> Generator[Chunk, None, None]:
        rendered = self.render(request.messages)
        prompt, reasons = self.encode(rendered), opens_reasoning(rendered)
        most = request.max_tokens + request.reasoning_tokens * reasons
        if len(prompt) + most > self.context_tokens:
            raise ModelError(f"This is more than the model's {self.context_tokens:,} tokens.")
        write = self._reason_and_write if reasons else self._write
        work = write if request.max_tokens else self._read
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

    def _reason_and_write(self, prompt: list[int], request: Request) -> Writing:
        """However the reasoning ends, its block is closed and a reply follows."""
        ends = [*self._ends, *filter(None, [self._template.think_close])]
        closing = self.encode(f"{THINK_CLOSE}\n\n")
        budget = replace(request, max_tokens=request.reasoning_tokens - len(closing))
        drafter = Drafter(ends, self._phrases) if self.engine.rewinds else None
        decoder = Decoder(prompt, budget, None, ends, drafter)
        stream = DecodeStream(skip_special_tokens=True)
        while not decoder.over:
            tokens = yield from decoder.advance(self._batch.size)
            yield Chunk(reasoning=self._decode(stream, tokens), tokens=len(tokens))
        if not decoder.complete:
            yield Chunk(notices=("reasoning_cut",))
        yield from self._write(decoder.tokens + closing, request)

    def _write(self, prompt: list[int], request: Request) -> Writing:
        matcher = self._grammars.start(request.grammar) if request.grammar else None
        # Checking a draft and weighing a road not taken both mean going back.
        drafter = Drafter(self._ends, self._phrases) if self.engine.rewinds else None
        text, choices = "", request.choices if self.engine.rewinds else ()
        decoder = Decoder(prompt, request, matcher, self._ends, drafter)
        stream = DecodeStream(skip_special_tokens=True)
        while not decoder.over:
            tokens = yield from decoder.advance(self._batch.size)
            new = self._decode(stream, tokens)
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

    def _decode(self, stream: DecodeStream, tokens: Sequence[int]) -> str:
        return "".join(stream.step(self.tokenizer.backend_tokenizer, t) or "" for t in tokens)
