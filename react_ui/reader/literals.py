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
_TOKEN = re.compile(
    _STRING
    + r"""| (?P<comment>(?<![^\s,{])(?://[^\n]*|\#[ ][^\n]*|/\*.*?(?:\*/|\Z)))
    | (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | (?P<constant>\b(?:True|False|None)\b)
    | (?P<separator>[,;\n]|(?<=\S)[ ](?=\w++=))""",
    re.S | re.X,
)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|.|\Z)|"', re.S)
_FENCE = re.compile(r"(?P<mark>`{3,}+|~{3,}+)(?:[ \t]*+(?P<language>[\w+-]*+)[ \t\r]*+\n)?")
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


def closing(text: str, start: int) -> int | None:
    """The offset past the string or bracket that opens at `start`, if it ever closes."""
    depth = 0
    position = start
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token["comment"] and text[start] != "{" and not _is_own_line_end(text, token):
            position = token.start() + 1  # floor division, as in calculator(7 // 2)
            continue
        if (token["triple"] or token["body"] is not None) and not is_closed(token):
            return None
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth <= 0:
            return position
    return None


def _is_own_line_end(text: str, comment: re.Match[str]) -> bool:
    return text[max(comment.start() - 4, 0) : comment.start()].rstrip(" ").endswith((",", "\n"))


def parse(text: str) -> Any:
    """The value of one whole literal. Raises ValueError for anything else."""

    def as_json(token: re.Match[str]) -> str:
        if token["triple"] or token["body"] is not None:
            if not is_closed(token):
                raise ValueError("a string is not closed")
            return json.dumps(decode(token))
        if token["comment"] and text.startswith(("{", "[")):
            return ""
        return _CONSTANTS.get(token[0], token[0])

    cleaned = _TOKEN.sub(as_json, text)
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
    for token in _TOKEN.finditer(text + "\n"):
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth == 0 and (token["separator"] or token["comment"]):
            if token["comment"] and not _is_own_line_end(text, token):
                continue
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
    mark = opening["mark"]
    # Only at the end of a line, so that print("```") does not close it; nor does a comment.
    closer = re.compile(rf"(?<![`~])(?<!# ){mark}{mark[0]}*+(?=[ \t\r]*+$)", re.M)
    close = closer.search(text, opening.end())
    return Fence(
        language=(opening["language"] or "").lower(),
        content=text[opening.end() : close.start() if close else None],
        inside=opening.end(),
        end=close.end() if close else len(text),
        closed=close is not None,
    )
