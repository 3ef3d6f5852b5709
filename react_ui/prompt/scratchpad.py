"""Run -> the model's messages, kept within its context."""

from collections.abc import Mapping, Sequence

from react_ui.dialects.formats import DIALECTS
from react_ui.models.chat import as_text
from react_ui.models.protocol import Message, Model, Request
from react_ui.profiles import profile_for
from react_ui.prompt import words
from react_ui.prompt.labelled import Labelled
from react_ui.prompt.native import Native
from react_ui.prompt.reminders import after_observation, before_question
from react_ui.run import Run, Step
from react_ui.tools.tool import Tool

_RUNAWAY_TOKENS = 120  # shown of a turn that was cut off, or the model would write it all again
_TOKENS_AROUND_A_MESSAGE = 6  # what a chat template adds, at most
_CHARACTERS_IN_A_TOKEN = 16  # more than real text has, so nothing that would fit is cut unread
_CALLS_LEFT_OUT = "Only this first call was taken up. The others did not run, so make them again."


class Scratchpad:
    """The prompts of one run. What comes before its question is fixed, so a cache can keep it."""

    def __init__(
        self, model: Model, tools: Mapping[str, Tool], run: Run, history: Sequence[Run] = ()
    ) -> None:
        self._model = model
        self._tools = tools
        self._first = history[0] if history else None
        self._shown: dict[str, str] = {}
        profile, name = profile_for(model.name), run.settings.dialect
        # With no tools, each dialect comes to the same plain chat.
        labelled = Labelled(DIALECTS.get(name, DIALECTS["call"]), tools, profile.template_switch)
        self.dialect = Native(tools) if name == "native" and tools else labelled
        self._reminders = profile.reminders
        self.reply_tokens = min(profile.reply_tokens, model.context_tokens // 4)
        self.reasoning_tokens = min(run.settings.reasoning_tokens, model.context_tokens // 4)
        self._observation_tokens = min(profile.observation_tokens, model.context_tokens // 8)

        def opening(examples: Sequence[str]) -> list[Message]:
            today = run.today or run.settings.today()
            system = self.dialect.system(examples, run.settings.instructions, today)
            return [{**system, "reasons": True} if self.reasoning_tokens else system]

        free = model.context_tokens - self.reply_tokens - self.reasoning_tokens
        free -= self._size([self._asked(run)])
        self._opening = opening(profile.examples)
        if self._size(self._opening) > free // 2:
            self._opening = opening(())
        free -= self._size(self._opening)
        self._earlier = self._conversation(history, free // 2)
        self.room = free - self._size(self._earlier)
        self.limit = min(run.settings.scratchpad_tokens, self.room)

    def messages(self, run: Run, must_answer: bool = False) -> list[Message]:
        messages = [*self._opening, *self._earlier, self._asked(run), *self._working(run)]
        if must_answer:
            messages[0] = {**messages[0], "tools": ()}
            return _ending_with(messages, self.dialect.must_answer)
        return messages

    def summary_messages(self, run: Run) -> list[Message]:
        """The latest turn's prompt and a request, so that the model need not read it all again."""
        thought = self.clip(run.steps[-1].remark, self.reply_tokens // 2)
        earlier = self.messages(run.but(steps=run.steps[:-1]))
        said = [f"Your latest thought was: {thought}" if thought else "", words.SUMMARISE]
        return _ending_with(earlier, "\n".join(filter(None, said)))

    def tokens(self, run: Run) -> int:
        """The size of the working: the latest summary and the steps since."""
        texts = [summary_line(run), *map(as_text, self._working(run))]
        return self._model.count_tokens("\n".join(filter(None, texts)))

    def notes(self, run: Run) -> str:
        """All of the working that comes before the latest action."""
        earlier = self._working(run.but(steps=run.steps[:-1]), reminded=False)
        texts = [summary_line(run), *map(as_text, earlier), run.steps[-1].remark]
        return "\n".join(filter(None, texts))

    def shown(self, observation: str) -> str:
        """As much of an observation as the model is given."""
        if observation not in self._shown:
            self._shown[observation] = self.clip(observation, self._observation_tokens)
        return self._shown[observation]

    def clip(self, text: str, tokens: int) -> str:
        """`text`, or its start and end around a note of how much is missing."""
        tokens = max(tokens, 0)
        keep = min(len(text), tokens * _CHARACTERS_IN_A_TOKEN)
        while True:
            note = f"\n[... clipped: {len(text) - keep:,} characters left out ...]\n"
            head, tail = text[: keep - keep // 4], text[len(text) - keep // 4 :]
            clipped = text if keep == len(text) else head + note + tail
            size = self._model.count_tokens(clipped)
            if size <= tokens or not keep:
                return clipped
            keep = min(keep - 1, keep * tokens // size)

    def _asked(self, run: Run) -> Message:
        today = run.today or run.settings.today()
        first = self._first is None or run is self._first
        labelled = isinstance(self.dialect, Labelled)
        parts = [
            before_question(self._tools, today, first, labelled) if self._reminders else "",
            *(file.description for file in run.files),
            run.question,
            summary_line(run),
        ]
        return _user("\n\n".join(filter(None, parts)))

    def _working(self, run: Run, reminded: bool = True) -> list[Message]:
        first = run.summaries[-1].replaces if run.summaries else 0
        messages: list[Message] = []
        for index, step in enumerate(run.steps[first:], first):
            if run.summaries and index == first and step.tool in self._tools:
                step = step.but(text="", thought="")
            if step.observation is not None:
                parts = [self.shown(step.observation)]
                if "calls_left_out" in step.notices:
                    parts.append(_CALLS_LEFT_OUT)
                if reminded and self._reminders:
                    parts.append(
                        after_observation(run.question, run.steps[: index + 1], self._tools)
                    )
                written = self.clip(step.text, _RUNAWAY_TOKENS) if step.cut_off else step.text
                observation = "\n\n".join([parts[0], *filter(None, parts[1:])])
                messages += self.dialect.step(step, written, observation)
        return messages

    def _exchange(self, run: Run) -> list[Message]:
        return [self._asked(run), *self._working(run), self._answered(run)]

    def _answered(self, run: Run) -> Message:
        last = run.steps[-1] if run.steps else Step()
        if not run.answer:
            why = words.FAILED if run.outcome == "failed" else words.STOPPED
            return _assistant("\n".join(filter(None, [last.answer, why])))
        return _assistant(self.dialect.answer(run.answer, last.remark))

    def _conversation(self, history: Sequence[Run], budget: int) -> list[Message]:
        """Earlier runs: the latest whole, older ones without their steps, the oldest left out.

        It sheds half the budget at a time, because each change makes the model read it all again.
        """
        kept: list[tuple[list[Message], int]] = []
        for run in history:
            whole = self._exchange(run)
            if not self._tools or run.tools != tuple(self._tools) or self._size(whole) > budget:
                whole = [
                    {"role": each["role"], "content": self.clip(each["content"], budget // 3)}
                    for each in (whole[0], whole[-1])
                ]
            latest = (whole, self._size(whole))
            if latest[1] + sum(size for _, size in kept) > budget:
                briefs = [[exchange[0], exchange[-1]] for exchange, _ in kept]
                kept = [(brief, self._size(brief)) for brief in briefs]
                while kept and sum(size for _, size in kept) > (budget - latest[1]) // 2:
                    del kept[0]
            if latest[1] <= budget:
                kept.append(latest)
        return [message for exchange, _ in kept for message in exchange]

    def _size(self, messages: Sequence[Message]) -> int:
        text = "\n".join(map(as_text, messages))
        return self._model.count_tokens(text) + _TOKENS_AROUND_A_MESSAGE * len(messages)


def request_for(run: Run, messages: Sequence[Message], max_tokens: int) -> Request:
    settings = run.settings
    return Request(
        messages,
        max_tokens,
        temperature=settings.temperature,
        top_p=settings.top_p,
        repetition_penalty=settings.repetition_penalty,
        seed=None if settings.seed is None else settings.seed + len(run.steps),
    )


def summary_line(run: Run) -> str:
    if not run.summaries:
        return ""
    summary = run.summaries[-1]
    return f"[Summary of earlier steps: {' '.join(filter(None, [summary.text, summary.kept]))}]"


def _ending_with(messages: Sequence[Message], text: str) -> list[Message]:
    *earlier, last = messages
    return [*earlier, {**last, "content": f"{last['content']}\n\n{text}"}]


def _user(content: str) -> Message:
    return {"role": "user", "content": content}


def _assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}
