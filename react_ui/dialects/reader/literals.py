"""Strings, brackets and fences as models write them: somewhere between JSON and Python."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import json5

# A string that never closes runs to the end of the text, so no scan is ever repeated.
_STRING = r"""(?<!\w)(?P<raw>r)?(?:
    (?P<triple>"{3}|'{3}) (?P<verbatim>.*?) (?:(?P<shut>(?P=triple))(?=\s*+(?:[,)}\]]|\Z))|\Z)
  | (?:(?P<quote>["'])|“) (?P<body>(?:\\.?|(?!(?(quote)(?P=quote)|”))[^\\][^\\"'”]*+)*+)
    (?P<closed>.)?
)"""
STRING = re.compile(_STRING, re.S | re.X)
_SYNTAX = r"""| (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | (?P<constant>\b(?:True|False|None)\b)
    | (?P<separator>[,;\n]|(?<=\S)[ ](?=\w++=))"""
_IN_JSON = re.compile(
    _STRING + r"| (?P<comment>(?://|\#[ ])[^\n]*+|/\*.*?(?:\*/|\Z))" + _SYNTAX, re.S | re.X
)
# In calculator(7 // 2) the slashes divide, so here a comment can only follow a whole argument.
_IN_CALL = re.compile(
    _STRING + r"| (?P<comment>(?<=[,\n])[ \t]*+(?://|\#[ ])[^\n]*+)" + _SYNTAX, re.S | re.X
)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|.|\Z)|"', re.S)
_FENCE = re.compile(
    r"(?P<mark>`{3,}+|~{3,}+)(?:[ \t]*+(?P<language>[\w+-]*+)[ \t\r]*+(?:\n|(?=\{)))?"
)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}


def is_closed(string: re.Match[str]) -> bool:
    return bool(string["shut"] or string["closed"])


def decode(string: re.Match[str]) -> str:
    """The text of a string. A backslash that escapes nothing stays, as in a regex or a path."""
    if string["triple"]:
        return tidy_block(string["verbatim"])
    body = string["body"]
    if string["raw"]:
        return body
    escapes = {escape[1:] for escape in _ESCAPE.findall(body) if len(escape) == 2}
    # Beside a \d, a \b is a word boundary and not a backspace.
    known = '"\\/nrt' + ("bf" if escapes <= set("\"'\\/bfnrt") else "")

    def as_json(match: re.Match[str]) -> str:
        escape = match[0]
        if escape == "\\'":
            return "'"
        valid = len(escape) == 6 or (len(escape) == 2 and escape[1] in known)
        return escape if valid else "\\" + escape

    text: str = json.loads(f'"{_ESCAPE.sub(as_json, body)}"', strict=False)
    return text.encode(errors="replace").decode()  # half a surrogate pair could not be saved


def tidy_block(text: str) -> str:
    return textwrap.dedent(text.replace("\r\n", "\n")).strip("\n").rstrip()


def _is_string(token: re.Match[str]) -> bool:
    return bool(token["triple"]) or token["body"] is not None


def closing(text: str, start: int) -> int | None:
    """The offset past the string or bracket that opens at `start`, if it ever closes."""
    depth = 0
    for token in (_IN_JSON if text[start] == "{" else _IN_CALL).finditer(text, start):
        if _is_string(token) and not is_closed(token):
            return None
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth <= 0:
            return token.end()
    return None


def parse(text: str) -> Any:
    """The value of one whole literal. Raises ValueError for anything else."""

    def as_json(token: re.Match[str]) -> str:
        if _is_string(token):
            if not is_closed(token):
                raise ValueError("a string is not closed")
            return json.dumps(decode(token))
        return "" if token["comment"] else _CONSTANTS.get(token[0], token[0])

    cleaned = (_IN_JSON if text.startswith("{") else _IN_CALL).sub(as_json, text)
    try:
        try:
            return json.loads(cleaned)
        except ValueError:
            if not cleaned.startswith(("{", "[")):
                raise
            return json5.loads(cleaned)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def items(text: str) -> Iterator[str]:
    """The parts of an argument list, split outside strings and brackets, without comments."""
    depth = position = 0
    pieces: list[str] = []
    for token in _IN_CALL.finditer(text):
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth == 0 and (token["separator"] or token["comment"]):
            pieces.append(text[position : token.start()])
            position = token.end()
    pieces.append(text[position:])
    return filter(None, map(str.strip, pieces))


@dataclass(frozen=True)
class Fence:
    language: str
    content: str
    inside: int  # where the content starts
    end: int  # the end of the text, if it never closes
    closed: bool


def fence_at(text: str, start: int) -> Fence | None:
    opening = _FENCE.match(text, start)
    if not opening:
        return None
    close = _fence_close(text, opening)
    return Fence(
        language=(opening["language"] or "").lower(),
        content=text[opening.end() : close.start() if close else None],
        inside=opening.end(),
        end=close.end() if close else len(text),
        closed=close is not None,
    )


def _fence_close(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    """A mark at the start of a line, or failing that one that is indented or follows text."""
    mark = opening["mark"]
    marks = rf"(?<![`~])(?P<mark>{mark}{mark[0]}*+)(?=[ \t\r]*+$)|\n(?:{mark}.*\w|Observation)"
    in_margin = opening[0].endswith("\n") and text.endswith("\n", 0, opening.start())
    loose = None
    for found in re.compile(marks, re.M).finditer(text, opening.end()):
        if not found["mark"]:
            if loose:
                break
        elif text[found.start() - 1] == "\n" or not in_margin:
            return found
        else:
            loose = loose or found
    return loose
