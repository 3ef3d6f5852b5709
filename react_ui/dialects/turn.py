"""A whole turn in any dialect: a thought, then an action or the answer."""

from collections.abc import Iterable

from react_ui.dialects import gbnf
from react_ui.dialects.formats import Dialect
from react_ui.tools.tool import Arguments, Tool

ANSWER_LABEL = "Final Answer:"
OBSERVATION_LABEL = "Observation:"
NO_ACTION = "Action: None"

_NOT_IN_A_THOUGHT = ("Action:", ANSWER_LABEL, OBSERVATION_LABEL, "Question:", "```")


def write_action(dialect: Dialect, tool: Tool, arguments: Arguments, thought: str = "") -> str:
    return _thought(thought) + dialect.opening(tool) + dialect.rest(tool, arguments)


def write_answer(answer: str, thought: str = "") -> str:
    return f"{_thought(thought)}{ANSWER_LABEL} {answer}"


def _thought(thought: str) -> str:
    return f"Thought: {thought}\n" if thought else ""


def turn_grammar(dialect: Dialect, tools: Iterable[Tool]) -> str:
    """The thought and the answer are free; an action can only be a real tool, well formed."""
    actions = [f"{gbnf.literal(dialect.opening(t))} {dialect.rest_grammar(t)} space" for t in tools]
    return "\n".join(
        [
            # One rule below the root, which llguidance makes one lexeme. As several, its greedy
            # lexer would read "Actio" as part of the thought, and never allow the action.
            "root ::= turn",
            f'turn ::= thought (" " answer | "\\n" {gbnf.either("no-action? answer", *actions)})',
            'thought ::= "Thought: " [^ \\n] [^\\n]* ("\\n" line)*',
            # A model that has begun "Action:" out of habit must not be pushed into a real one.
            'no-action ::= "Action: " [Nn] ("one" | "o action" | "o tool") [^\\n]* "\\n" space',
            f"line ::= {gbnf.line_not_starting(_NOT_IN_A_THOUGHT)}",
            f'answer ::= "{ANSWER_LABEL}" space [^ \\t\\r\\n] [^\\x00]*',
            gbnf.value_rules(),
        ]
    )
