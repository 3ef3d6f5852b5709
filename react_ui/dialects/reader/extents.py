"""How far an action or an answer runs, once its opening is known."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from react_ui.dialects.reader import labels
from react_ui.dialects.reader.labels import Label, label_at, past_space, runs_on
from react_ui.dialects.reader.literals import STRING, closing, fence_at

# JSON that may be a call. With any other first key, the rest must show that it is one.
BLOB = re.compile(
    r"""(?:```\w*+\s*+)?(?:\[\s*+)?(?P<object>\{)\s*+["']?
    (?: action|action_input|tool|thought|final_answer|(?P<other>\w++))["']?\s*+:""",
    re.X | re.I,
)
CALLED = re.compile(r"[*`]*+(?P<name>[\w.-]++(?:[ ]\w++)?)[*`]*+[ ]?(?=[(\[{])")
_MARK = re.compile(
    rf"""(?P<line>\n) | (?P<fence>(?<!`)```(?=\w++\r?\n)) | (?P<triple>"{{3}}|'{{3}})
    | (?<![`"'])(?P<end>{labels.END_TAG})""",
    re.X,
)
_INDENT = re.compile(r"[ \t]*+")
_LOOKS_CALLED = re.compile(r"\s*+(?:```|\{|[\w./`]++(?:[(\[]|[ \r]*+\n))")
_INLINE_INPUT = re.compile(r"[ ,;|](?=[*_]{0,2}(?:action[ _-]?input|input)[*_]{0,2}[:：])", re.I)
_TAG_TO_BRACE = re.compile(r"(?:<[^<>]*+>|\[TOOL_CALLS\])[\s\[]*+(?=\{)")
_TAG_END = re.compile(r"</(?:tool_call|function)>(?:\s*+</tool_call>)?")
_ANOTHER_CALL = re.compile(rf"<tool_call>|{BLOB.pattern}", re.X | re.I)
_OPENS_STRING = re.compile(r"""[(\[{]\s*+(?:\w++\s*+[=:]\s*+)?["']|"|'{3}""")
_NEXT_PART = re.compile(r"\n[*# ]{0,5}(?:Observation|Action|Final)")


@dataclass(frozen=True)
class Extent:
    body: str  # what follows the opening label
    end: int
    over: bool = False  # something that does not belong to the turn begins at `end`
    input: str | None = None  # what follows "Action Input:"


def answer_extent(text: str, opener: Label, wrapped: bool) -> Extent:
    start = opener.end
    quoting = False  # the answer has announced labelled lines, as in "Here is a quiz:"

    def ends(line: int) -> bool:
        nonlocal quoting
        label = label_at(text, line)
        if quoting or not label or not _ends_answer(text, label, opener):
            return False
        quoting = text[start:line].rstrip().endswith((":", "："))
        return not quoting

    end, over = _read_on(text, start, ends, wrapped, in_code=False)
    body = text[start:end].strip()
    return Extent(body.replace(opener.open_bold, "", 1), end, over)


def _ends_answer(text: str, label: Label, opener: Label) -> bool:
    """An answer may have headings and lists of its own, so only the turn's own style ends it."""
    if label.decoration not in ("", opener.decoration):
        return False
    if label.kind == "action":
        return bool(_LOOKS_CALLED.match(text, label.end))
    if label.kind == "question" and (label.numbered or label.word.lower() == "user"):
        return runs_on(text, label)
    return label.kind in ("thought", "observation", "question", "final")


def call_extent(text: str, start: int) -> Extent:
    """A call with no label: bare JSON, or one in tags."""
    if brace := _TAG_TO_BRACE.match(text, start):
        position = _past_value(text, brace.end())
    elif text.startswith("<", start):
        close = _TAG_END.search(text, start)
        position = close.end() if close else len(text)
    else:
        position = _past_value(text, start)
    end, over = _action_end(text, position, None, wrapped=False, whole=True)
    return Extent(text[start:end], end, over)


def action_extent(text: str, opener: Label, wrapped: bool) -> Extent:
    start = past_space(text, opener.end)
    if text.startswith("<tool_call>", start):
        return call_extent(text, start)
    called = CALLED.match(text, start)
    value = called.end() if called else start
    position = _past_value(text, value, wrapped)
    whole = position > value
    position = position if whole else opener.end
    end, over = _action_end(text, position, opener, wrapped, whole, before_input=True)
    inline = _INLINE_INPUT.search(text, position, end)
    given = label_at(text, inline.end() if inline else end + 1)
    if not given or given.kind not in ("input", "argument"):
        return Extent(_unbold(text[start:end], opener), end, over)
    name = text[start : given.start].rstrip().rstrip(",;|")
    value = past_space(text, given.end)
    position = _past_value(text, value, wrapped)
    whole = position > value
    end, over = _action_end(text, position if whole else given.end, opener, wrapped, whole)
    if inline and (invented := text.find(" Observation:", position, end)) >= 0:
        end, over = invented, True
    return Extent(_unbold(name, opener), end, over, _unbold(text[given.end : end], given))


def _unbold(text: str, label: Label) -> str:
    return text.rstrip().removesuffix(label.open_bold)


def _action_end(
    text: str,
    position: int,
    opener: Label | None,
    wrapped: bool,
    whole: bool,
    before_input: bool = False,
) -> tuple[int, bool]:
    def ends(line: int) -> bool:
        label = label_at(text, line)
        if not label:
            return whole and bool(_ANOTHER_CALL.match(text, line))
        if label.kind in ("input", "argument"):
            return before_input or label.kind == "input"
        # Unfenced code may have lines such as `action: str = "go"` and `# Answer: below`.
        if label.indent > (opener.indent if opener else 0) + 2:
            return False
        if label.decoration == "#":
            return bool(opener and opener.decoration == "#")
        in_style = not label.word.islower() or bool(opener and opener.word.islower())
        return in_style or label.kind in ("observation", "final")

    return _read_on(text, position, ends, wrapped, in_code=True)


def _past_value(text: str, start: int, wrapped: bool = False) -> int:
    """Steps over a string, bracket or fence, inside which nothing is a label."""
    if fence := fence_at(text, start):
        if wrapped and not fence.closed and not fence.language:
            return start  # this one closes the wrapper
        inside = past_space(text, fence.inside)
        if fence.language in ("", "json") and text.startswith("{", inside):
            closed = closing(text, inside)
            if closed and (not fence.closed or closed > fence.end):
                after = past_space(text, closed)
                return after + 3 if text.startswith("```", after) else closed
        return fence.end
    if not text.startswith(("{", "[", "(", '"', "'''"), start):
        return start
    if closed := closing(text, start):
        return closed
    if not _OPENS_STRING.match(text, start):
        return start  # raw text with a stray bracket
    position = start
    while (string := STRING.search(text, position)) and not _NEXT_PART.search(
        text, position, string.start()
    ):
        position = string.end()
    return position


def _read_on(
    text: str, position: int, ends: Callable[[int], bool], wrapped: bool, in_code: bool
) -> tuple[int, bool]:
    """Up to the first line outside any fence that `ends` it; and whether there is one."""
    while mark := _MARK.search(text, position):
        start, position = mark.span()
        if mark["end"] or (mark["line"] and ends(position)):
            return start, True
        if mark["triple"]:
            if in_code:
                close = text.find(mark[0], position)
                position = close + 3 if close >= 0 else len(text)
        elif fence := fence_at(
            text, start if mark["fence"] else past_space(text, position, _INDENT)
        ):
            if wrapped and not fence.language:
                following = label_at(text, past_space(text, fence.inside))
                if following or in_code or not fence.closed:
                    return start, bool(following)
            position = fence.end
    return len(text), False
