"""Strings, brackets and fences as models write them: somewhere between JSON and Python."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import json5

# A string that never closes runs to the end of the text, so no scan is ever repeated.
STRING = re.compile(
    r"""(?<!\w)(?P<raw>r)?(?:
      (?P<triple>"{3}|'{3}) (?P<verbatim>.*?) (?:(?P<shut>(?P=triple))(?=\s*+(?:[,)}\]]|\Z))|\Z)
    | (?P<quote>["']) (?P<body>(?:\\.?|(?!(?P=quote))[^\\][^\\"']*+)*+) (?P<closed>.)?
    )""",
    re.S | re.X,
)
_TOKEN = re.compile(
    STRING.pattern + r"| (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | , | \b(?:True|False|None)\b",
    STRING.flags,
)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|.|\Z)|"', re.S)
_FENCE = re.compile(r"(?P<mark>`{3,}+)(?P<language>[\w+-]*+)[ \t\r]*+\n")
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}


def is_unclosed(token: re.Match[str]) -> bool:
    return bool(token["triple"] or token["quote"]) and not (token["shut"] or token["closed"])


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
    for token in _TOKEN.finditer(text, start):
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth <= 0:
            return None if is_unclosed(token) else token.end()
    return None


def parse(text: str) -> Any:
    """The value of one whole literal. Raises ValueError for anything else."""

    def as_json(token: re.Match[str]) -> str:
        if is_unclosed(token):
            raise ValueError("a string is not closed")
        is_string = token["triple"] or token["quote"]
        return json.dumps(decode(token)) if is_string else _CONSTANTS.get(token[0], token[0])

    cleaned = _TOKEN.sub(as_json, text)
    try:
        try:
            return json.loads(cleaned)  # far quicker, and enough for most
        except ValueError:
            if not cleaned.startswith(("{", "[")):
                raise
            return json5.loads(cleaned)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def items(text: str) -> Iterator[str]:
    """The parts of an argument list, split at the commas outside strings and brackets."""
    depth = position = 0
    pieces: list[str] = []
    for token in _TOKEN.finditer(text):
        depth += bool(token["opens"]) - bool(token["closes"])
        if depth == 0 and token[0] == ",":
            pieces.append(text[position : token.start()])
            position = token.end()
    return filter(None, map(str.strip, [*pieces, text[position:]]))


@dataclass(frozen=True)
class Fence:
    language: str
    content: str
    end: int  # the end of the text, if it never closes
    closed: bool


def fence_at(text: str, start: int) -> Fence | None:
    if not (opening := _FENCE.match(text, start)):
        return None
    close = re.compile(rf"^ {{0,3}}{opening['mark']}`*+[ \t\r]*+$", re.M).search(
        text, opening.end()
    )
    content = text[opening.end() : close.start() if close else None]
    end = close.end() if close else len(text)
    return Fence(opening["language"].lower(), content, end, close is not None)
