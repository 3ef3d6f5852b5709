"""Turns arithmetic as people type it into plain tokens, and refuses what has two readings."""

import re
from dataclasses import dataclass, field

from react_ui.tools.tool import ToolError

_SIGNS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
    | dict.fromkeys("×✕✖·⋅∙∗", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict.fromkeys("−–—", "-")
    | dict.fromkeys("$€£¥₹＄￥￡", " ")
    | {"π": " pi ", "{": "(", "}": ")"}
)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_SUPERSCRIPTS, "0123456789-")
_NUMBER = r"(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|x(?![a-z])|[a-z_][a-z_\d]*|\*\*|//|\S", re.ASCII)
_SYNONYMS = {"**": "^", "x": "*", "of": "*", "times": "*", "plus": "+", "minus": "-"}

_GROUPED_NUMBER = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3}(?!\d))+")
# As one number these would leave max() or comb() nothing to do, so they are lists.
_PLAINLY_A_LIST = re.compile(r"\d{1,3},[1-9]\d\d|[1-9]\d\d(?:,[1-9]\d\d)+")
_TAKES_SEVERAL = re.compile(
    r"\[|atan2|comb|copysign|fmod|gcd|hypot|isclose|lcm|ldexp|log|max|mean|min|nextafter|perm|pow"
    r"|prod|range|remainder|sum"
)
_REMAINDER = re.compile(r"%(?=\s*(?!(?:of|x|times|plus|minus)(?![a-z]))[\w.(√])|(?<=\s)%(?=\s*-\S)")
# Models write "14 - 4 = 10 cups". The sum is what they ask; the rest is their guess at it.
_GUESSED_RESULT = re.compile(r"(?<=[\d)%])\s?=\s?-?\d[\d,.]*(?:\s[a-z]{3,})*\.?$")
_REFUSED = {
    r"(?<![\w.])(?<!e[-+])0[\dx]": "A number cannot start with 0. For dates and times, use code.",
    r"!\s*!": "Write (n!)! or the product in full, not !!.",
    r"\S%\s+\d|\S%\s*\(|\S%-[\d.]+(?![\d.%])": (
        "Write 15% * 80 for a percentage, or 10 % 3 for a remainder."
    ),
    r"\dx\s*[-+]|(?:^|[-+*/(])\s*x(?![a-z])|\bx$|\dx$": "It cannot solve for x. Use only numbers.",
    r"=|<|>": "Give the whole sum as one expression, with no = or comparison.",
}


def tokens_of(expression: str) -> list[str]:
    """In the result `%` is always a percentage; a remainder is `mod`."""
    text = " ".join(expression.translate(_SIGNS).lower().split()).strip("`\"' ")
    text = text.lstrip("= ").rstrip("=? ").replace("math.", "")
    text = _GUESSED_RESULT.sub("", text)
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda raised: f"^({raised[0].translate(_LOWERED)})", text)
    text = _without_thousands_commas(text)
    for pattern, advice in _REFUSED.items():
        if re.search(pattern, text):
            raise ToolError(advice)
    tokens = _TOKEN.findall(_REMAINDER.sub(" mod ", text))
    return [_SYNONYMS.get(token, token) for token in tokens]


@dataclass
class _Bracket:
    opener: str  # the function's name, "[", or "" for plain grouping
    start: int
    commas: list[int] = field(default_factory=list)


def _without_thousands_commas(text: str) -> str:
    possible = {
        index
        for number in _GROUPED_NUMBER.finditer(text)
        for index in range(*number.span())
        if text[index] == ","
    }
    separators: set[int] = set()
    brackets = [_Bracket("", 0)]
    for mark in re.finditer(r"(?:(?<![a-z])([a-z]+\d*) ?)?\(|[\[\]),]", text):
        if mark[0] == ",":
            brackets[-1].commas.append(mark.start())
        elif mark[0] not in ")]":
            brackets.append(_Bracket("[" if mark[0] == "[" else mark[1] or "", mark.end()))
        elif len(brackets) > 1:
            bracket = brackets.pop()
            if text.startswith("((", bracket.start - 2) and text.startswith("))", mark.start()):
                bracket.opener = brackets[-1].opener  # sum((1,250)) is sum(1,250)
            if _commas_separate(text, bracket, mark.start(), possible):
                separators.update(bracket.commas)
    dropped = possible - separators
    return "".join(sign for index, sign in enumerate(text) if index not in dropped)


def _commas_separate(text: str, bracket: _Bracket, end: int, possible: set[int]) -> bool:
    """Whether the commas that look like the one in 1,250 part the arguments in this bracket."""
    doubtful = [index for index in bracket.commas if index in possible and text[index + 1] != "0"]
    spaced = any(text[index + 1] == " " for index in bracket.commas)
    if not _TAKES_SEVERAL.fullmatch(bracket.opener) or spaced or not doubtful:
        return False
    if bracket.opener != "log" and _PLAINLY_A_LIST.fullmatch(text, bracket.start, end):
        return True
    raise ToolError(
        "The commas are ambiguous. Put a space after each comma between numbers, "
        "and write 1250 for 1,250."
    )
