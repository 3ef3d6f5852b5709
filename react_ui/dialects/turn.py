"""A whole turn in any dialect: a thought, then an action or the answer."""

from collections.abc import Iterable

from react_ui.dialects import gbnf
from react_ui.dialects.formats import Dialect
from react_ui.tools.tool import Arguments, Tool

ANSWER_LABEL = "Final Answer:"
OBSERVATION_LABEL = "Observation:"

# A model that reasons in circles is made to act or answer after this many lines.
_THOUGHT_LINES = 20
_NOT_IN_A_THOUGHT = ("Action", "Final Answer", "Observation", "Question", "Thought", "```")


def write_action(dialect: Dialect, tool: Tool, arguments: Arguments, thought: str = "") -> str:
    return _thought(thought) + dialect.opening(tool) + dialect.rest(tool, arguments)


def write_answer(answer: str, thought: str = "") -> str:
    return f"{_thought(thought)}{ANSWER_LABEL} {answer}"


def _thought(thought: str) -> str:
    return f"Thought: {thought}\n" if thought else ""


def turn_endings(dialect: Dialect) -> tuple[str, ...]:
    """Ways out for a model that writes in circles: from an action's input, or from its thought."""
    return (*dialect.closers, f"\n{ANSWER_LABEL} The answer is")


def turn_grammar(dialect: Dialect, tools: Iterable[Tool]) -> str:
    """The thought and the answer are free; an action can only be a real tool, well formed."""
    actions = [f"{gbnf.literal(dialect.opening(t))} {dialect.rest_grammar(t)}" for t in tools]
    return "\n".join(
        [
            # One rule below the root, which llguidance makes one lexeme. As several, its greedy
            # lexer would read "Actio" as part of the thought, and never allow the action.
            "root ::= turn",
            f"turn ::= thought? {gbnf.either('answer', *actions)}",
            f'thought ::= "Thought: " [^ \\n] rest "\\n" (line "\\n"){{0,{_THOUGHT_LINES}}}',
            f"line ::= {gbnf.line_not_starting(_NOT_IN_A_THOUGHT)}",
            f"rest ::= [^\\n]{{0,{gbnf.LINE_CHARACTERS}}}",
            f'answer ::= "{ANSWER_LABEL} " [^ \\t\\r\\n] [^\\x00]*',
            gbnf.JSON_RULES.lstrip(),
        ]
    )
