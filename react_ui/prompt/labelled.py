"""Talking to a model in labelled text: Thought, Action, Observation and Final Answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from react_ui.dialects.formats import Dialect
from react_ui.dialects.reader import Action, Answer, PartialTurn, Retry, preview, read
from react_ui.dialects.turn import (
    ANSWER_LABEL,
    OBSERVATION_LABEL,
    turn_grammar,
    write_action,
    write_answer,
)
from react_ui.models.protocol import Message, Request
from react_ui.prompt import words
from react_ui.prompt.examples import examples_for
from react_ui.run import Step
from react_ui.tools.tool import Tool


class Labelled:
    """With no tools on offer, this is a plain chat."""

    def __init__(self, dialect: Dialect, tools: Mapping[str, Tool], template_switch: str) -> None:
        self._dialect, self._tools, self._template_switch = dialect, tools, template_switch
        self.must_answer = words.MUST_ANSWER
        self.format_reminder = words.format_reminder(dialect)

    def system(self, examples: Sequence[str], instructions: str, today: date) -> Message:
        written = examples_for(examples, self._dialect, self._tools)
        text = words.system_prompt(self._dialect, self._tools, written, instructions, today)
        return {"role": "system", "content": text + self._template_switch}

    def step(self, step: Step, written: str, observation: str) -> list[Message]:
        """`written` is the model's own text, as far as it is to be shown again."""
        tool = self._tools.get(step.tool or "")
        if tool and (not step.text or step.working_prompt or step.action_by != "model"):
            written = write_action(self._dialect, tool, step.arguments, step.remark)
        return [
            {"role": "assistant", "content": written},
            {"role": "user", "content": f"{OBSERVATION_LABEL} {observation}"},
        ]

    def answer(self, answer: str, thought: str) -> str:
        return write_answer(answer, thought) if self._tools else answer

    def guided(self, request: Request, must_answer: bool, constrain: bool) -> Request:
        allowed = [] if must_answer else list(self._tools.values())
        return replace(
            request,
            grammar=turn_grammar(self._dialect, allowed) if constrain and self._tools else None,
            lead_on=f"\n{ANSWER_LABEL}",
            choices=(ANSWER_LABEL, *map(self._dialect.opening, allowed)) if allowed else (),
        )

    def preview(self, text: str) -> PartialTurn:
        shown = preview(text)
        if self._tools:
            return shown
        # On its own, the model writes no labels.
        return (
            replace(shown, over=False)
            if shown.answer
            else PartialTurn("", "", shown.thought, False)
        )

    def read(self, text: str) -> Action | Answer | Retry:
        return read(text, self._tools)

    def has_more_calls(self, text: str) -> bool:
        """Text that runs on past an action is made up, and is no request for another."""
        return False
