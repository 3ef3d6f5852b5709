"""Finds where a turn's thought, action and answer lie. It needs no tools and checks no call."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from react_ui.reader import labels
from react_ui.reader.labels import Label, label_at
from react_ui.reader.literals import STRING, closing, fence_at

NO_TOOL = re.compile(
    r"\W*+(?:none|n/?a|null|nil|nothing|no|not[ _](?:needed|required|applicable)|无|no_\w+)"
    r"(?![\w-])|\W*+\Z",
    re.I,
)
_CALL_KEYS = "action|action_input|tool|tool_name|tool_calls|function|thought|final_answer"
_BLOB = rf"""(?:```\w*+\s*+)?(?:\[\s*+)?(?P<object>\{{)\s*+["']?
    (?:{_CALL_KEYS}|(?P<common>name|arguments|parameters|type|id))["']?\s*+:"""
_BLOB_AT = re.compile(_BLOB, re.X | re.I)
_NAME_KEY = re.compile(r"""\bname["']?\s*+:""")
_ARGUMENTS_KEY = re.compile(r"""\b(?:arguments|parameters|args|input)["']?\s*+:""")
_IN_THOUGHT = re.compile(
    rf"""(?P<think><(?:{labels.THINK})>) | (?P<call>{labels.CALL_TAG})
    | (?P<answer>{labels.ANSWER_TAG}) | (?P<inline>{labels.INLINE})
    | (?<=[:.][ ])(?P<brace>(?=\{{)) | (?P<line>\n)""",
    re.X,
)
_IN_BODY = re.compile(
    rf"""(?P<line>\n) | (?P<fence>```|~~~) | (?P<triple>"{{3}}|'{{3}})
    | (?P<end>(?<!`)(?:{labels.END_TAG})) | (?P<call>{labels.CALL_TAG})""",
    re.X,
)
_THINK_END = re.compile(rf"</(?:{labels.THINK})>")
_SPACE = re.compile(r"\s*+")
_INDENT = re.compile(r"[ \t]*+")
_NAME = re.compile(r"[\s*`]*+[\w.-]++(?:[ ]\w++)?[*`]*+[ ]?(?=[(\[{])")
_LOOKS_CALLED = re.compile(r"\s*+(?:```|\{|[\w./`]++(?:[(\[]|[ \r]*+\n))")
_INLINE_INPUT = re.compile(r"[ ,;|](?=[*_]{0,2}(?:action[ _-]?input|input)[*_]{0,2}[:：])", re.I)
_TAG_END = re.compile(r"</(?:tool_call|function|invoke)>(?:\s*+</(?:tool_call|function_calls)>)?")


@dataclass(frozen=True)
class Layout:
    thought: str  # as written, labels and all
    kind: Literal["action", "answer", "prose"]
    body: str  # what follows the label that opens the action or answer
    end: int
    input: str | None = None  # what follows "Action Input:"
    over: bool = False  # something that does not belong to the turn has begun at `end`
    tentative: bool = False  # a bare "Answer:", which may yet prove to be part of the thought
    rank: int = 0  # a later part of higher rank makes this one part of the thought


_ASIDE, _BARE, _TOLERATED, _FIRM = range(4)


def lay_out(text: str) -> Layout:
    start = position = _past_unopened_think(text)
    best: Layout | None = None
    wrapper: int | None = None  # where a fence opens that holds the labels themselves
    at_line_start = True
    while position < len(text):
        found: Layout | None = None
        here = position
        if at_line_start:
            first = _skip(_INDENT, text, position)
            if label := label_at(text, position):
                found = _labelled(text, label, wrapper is not None)
                position = label.end
                if best and best.tentative and _runs_on(text, label):
                    return replace(best, over=True, tentative=False)
            elif blob := _BLOB_AT.match(text, first):
                found, position = _unlabelled(text, blob)
            elif fence := fence_at(text, first):
                if wrapper is not None:
                    wrapper, position = None, first + 3
                elif _holds_the_turn(text, start, first):
                    wrapper, position = first, fence.inside
                    continue
                else:
                    position = fence.end
        if not found:
            mark = _IN_THOUGHT.search(text, position)
            if not mark:
                break
            here, position = mark.span()
            at_line_start = bool(mark["line"])
            if mark["think"] and not text.endswith(("`", '"'), 0, here):
                close = _THINK_END.search(text, position)
                if close or not text[:here].strip():
                    start = position = close.end() if close else len(text)
                    at_line_start = True
            elif mark["call"] and not text.endswith(("`", '"'), 0, here):
                found = _tagged(text, here)
            elif mark["answer"]:
                found = _answer(text, position, None, wrapper is not None, _TOLERATED)
            elif mark["inline"] is not None and (label := label_at(text, here)):
                label.proper = False
                found = _labelled(text, label, wrapper is not None, inline=True)
                position = label.end
            elif mark["brace"] is not None and (blob := _BLOB_AT.match(text, here)):
                found, position = _unlabelled(text, blob)
            position = max(position, here + 1)
        if not found:
            continue
        at_line_start = False
        if not best or found.rank > best.rank:
            best = replace(found, thought=text[: here if wrapper is None else wrapper])
            if wrapper is not None:
                best = replace(best, thought=best.thought + text[wrapper:here].partition("\n")[2])
                if text[start:wrapper].strip() and text.count("```", wrapper) == 1:
                    best = replace(best, over=False)  # it may be an example, still being quoted
        if found.rank == _FIRM:
            break
        if found.rank != _BARE or found.kind == "action":
            position = max(position, found.end)
        else:
            position = max(position, found.end - 1)
        if found.over and found.rank == _TOLERATED:
            following = label_at(text, found.end + 1)
            if not following or following.kind not in ("action", "final"):
                break
    if best:
        return best
    return Layout(text[:start], "prose", text[start:], len(text))


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _past_unopened_think(text: str) -> int:
    """Some chat templates open the think block themselves, so that only its end is written."""
    close = _THINK_END.search(text)
    if not close or close[0].replace("/", "") in text[: close.start()]:
        return 0
    before, after = text[: close.start()], text[close.end() :]
    if before.count("```") % 2 or before.endswith(("`", '"', "'")):
        return 0
    begins = after.lstrip()
    if label_at(begins, 0) or _BLOB_AT.match(begins) or re.match(labels.CALL_TAG, begins):
        return close.end()
    if re.search(r"^(?:Action|Final Answer):", before, re.M):
        return close.end() if begins and before.endswith("\n") and after[0] in "\r\n" else 0
    return 0 if before.endswith(" ") and after.startswith(" ") else close.end()


def _holds_the_turn(text: str, start: int, position: int) -> bool:
    """Whether a fence is around the turn's own labels, and not around code or an example."""
    fence = fence_at(text, position)
    assert fence
    if not fence.closed or "\n```" in fence.content:
        return True
    label = label_at(text, _skip(_SPACE, text, fence.inside))
    if not label or label.kind not in ("thought", "action", "final", "question"):
        return False
    rest = _skip(_SPACE, text, fence.end)
    following = label_at(text, rest)
    opens_turn = _skip(_SPACE, text, start) == position
    return opens_turn or rest == len(text) or bool(following and following.kind == "observation")


def _runs_on(text: str, label: Label) -> bool:
    """A question and then a fresh thought: the model has gone on to an example of its own."""
    if label.kind != "question":
        return False
    following = label_at(text, _skip(_SPACE, text, text.find("\n", label.end) + 1 or len(text)))
    return bool(following and following.kind == "thought")


def _labelled(text: str, label: Label, wrapped: bool, inline: bool = False) -> Layout | None:
    if label.kind == "action":
        return _action(text, label, wrapped, inline)
    if label.kind == "final":
        return _answer(text, label.end, label, wrapped, _FIRM if label.proper else _TOLERATED)
    if label.kind == "answer" and not label.numbered:
        found = _answer(text, label.end, label, wrapped, _BARE)
        return replace(found, over=False, tentative=True)
    return None


def _unlabelled(text: str, blob: re.Match[str]) -> tuple[Layout | None, int]:
    """A JSON call with no label before it, and where to read on."""
    closed = closing(text, blob.start("object"))
    written = text[blob.start() : closed]
    if blob["common"] and not (_NAME_KEY.search(written) and _ARGUMENTS_KEY.search(written)):
        fence = fence_at(text, blob.start())
        return None, fence.end if fence and fence.closed else closed or blob.end()
    if not closed and (later := re.compile(r"\n(?:Action|Final Answer):").search(text, blob.end())):
        return None, later.start()
    end, over = _body_end(text, _past_value(text, blob.start()), None, False)
    return Layout("", "action", text[blob.start() : end], end, over=over, rank=_TOLERATED), end


def _tagged(text: str, start: int) -> Layout:
    close = _TAG_END.search(text, start)
    brace = re.compile(r"[^{\n]*+\s*+(?=\{)").match(text, start)
    if brace and "<parameter" not in brace[0]:
        position = _past_value(text, brace.end())
    else:
        position = close.end() if close else len(text)
    end, over = _body_end(text, position, None, False)
    return Layout("", "action", text[start:end], end, over=over, rank=_FIRM)


def _answer(text: str, start: int, label: Label | None, wrapped: bool, rank: int) -> Layout:
    end, over = _body_end(text, start, label, wrapped, in_answer=True, rank=rank)
    body = text[start:end].strip()
    if label and label.open_bold:
        body = body.replace(label.open_bold, "", 1)
    return Layout("", "answer", body, end, over=over, rank=rank)


def _action(text: str, label: Label, wrapped: bool, inline: bool) -> Layout:
    start = _skip(_SPACE, text, label.end)
    name = _NAME.match(text, start)
    if label_at(text, start) and start > label.end + 1 or text.startswith("\n", label.end):
        position = label.end if label_at(text, start) else _past_value(text, start, wrapped)
    else:
        position = _past_value(text, name.end() if name else start, wrapped)
    if name and position == start:
        position = _past_value(text, name.end(), wrapped)
    end, over = _body_end(text, position, label, wrapped, seeks_input=True)
    line_end = text.find("\n", position, end)
    same_line = _INLINE_INPUT.search(text, position, end if line_end < 0 else line_end)
    given = label_at(text, same_line.end() if same_line else end + 1)
    body, written = text[start:end], None
    if given and given.kind in ("input", "argument"):
        body = text[start : given.start].rstrip(" ,;|")
        position = _past_value(text, _skip(_SPACE, text, given.end), wrapped, given.end)
        end, over = _body_end(text, position, label, wrapped)
        if inline and (invented := text.find(" Observation:", position, end)) >= 0:
            end, over = invented, True
        written = text[given.end : end]
        if given.open_bold:
            written = written.rstrip().removesuffix(given.open_bold)
    if label.open_bold:
        body = body.rstrip().removesuffix(label.open_bold)
    words = len(body.split())
    is_call = written is not None or name or body.startswith(("`", "{", "[", "<"))
    if NO_TOOL.match(body) or not (is_call or words <= (3 if label.proper else 1)):
        # No call at all, so an answer or a real action may still follow.
        following = label_at(text, end + 1)
        if not over or (following and following.kind != "observation") or not label.proper:
            return Layout("", "action", body, end, written, rank=_ASIDE)
    return Layout("", "action", body, end, written, over, rank=_FIRM)


def _past_value(text: str, start: int, wrapped: bool = False, otherwise: int | None = None) -> int:
    """Steps over a string, bracket or fence, inside which nothing is a label."""
    if fence := fence_at(text, start):
        if wrapped and not fence.closed and not fence.language:
            return text.rfind("\n", 0, start)  # this one closes the wrapper
        inside = _skip(_SPACE, text, fence.inside)
        if fence.language in ("", "json") and text.startswith("{", inside):
            closed = closing(text, inside)
            if closed and (not fence.closed or closed > fence.end):
                return _skip(re.compile(r"\s*+```"), text, closed)
        return fence.end
    if text.startswith(("{", "[", "("), start) or STRING.match(text, start):
        if closed := closing(text, start):
            return closed
        # Still inside a string, unless this is raw text with a stray bracket or quote.
        if re.compile(r"""[(\[{]\s*+(?:\w++\s*+[=:]\s*+)?["']|"{3}""").match(text, start):
            return _past_strings(text, start)
    return start if otherwise is None else otherwise


def _past_strings(text: str, position: int) -> int:
    """Where a bracket that never closes gives way to a line outside any string."""
    while string := STRING.search(text, position):
        if re.search(r"\n\W*+(?:Observation|Action|Final)", text[position : string.start()]):
            break
        position = string.end()
    return position


def _body_end(
    text: str,
    position: int,
    opener: Label | None,
    wrapped: bool,
    *,
    in_answer: bool = False,
    seeks_input: bool = False,
    rank: int = _FIRM,
) -> tuple[int, bool]:
    """Where an action or answer ends, and whether something else has begun there."""
    start = position
    quoting = False  # the answer has announced labelled lines, as in "Here is a quiz:"
    while mark := _IN_BODY.search(text, position):
        here, position = mark.span()
        if mark["end"] or (mark["call"] and not in_answer and here > start):
            return here, True
        if mark["triple"] and not in_answer:
            close = text.find(mark[0], position)
            position = close + 3 if close >= 0 else position
        elif mark["fence"] and (fence := fence_at(text, here)):
            opens_line = text[max(here - 12, 0) : here].rstrip(" \t").endswith("\n")
            if wrapped and opens_line and not fence.language:
                following = label_at(text, _skip(_SPACE, text, fence.inside))
                if following or not fence.closed or not in_answer:
                    return here, bool(following)
            if opens_line or fence.language:
                position = fence.end if in_answer or fence.closed or fence.language else position
        elif mark["line"] and (label := label_at(text, position)):
            if seeks_input and label.kind in ("input", "argument"):
                return here, False
            if not in_answer:
                if _ends_action(label, opener):
                    return here, True
            elif rank < _FIRM and label.kind in ("action", "final") and label.proper:
                return here, True
            elif rank == _BARE and label.kind in ("action", "final"):
                return here, True
            elif not quoting and _ends_answer(text, label, opener):
                quoting = text[start:here].rstrip().endswith((":", "："))
                if not quoting:
                    return here, True
    return len(text), False


def _ends_action(label: Label, opener: Label | None) -> bool:
    if label.kind == "argument" or label.indent > (opener.indent if opener else 0) + 1:
        return False
    # Unfenced code may have lines such as `answer: int = 5` and `# Action: add`.
    if label.decoration == "#" and not (opener and opener.decoration == "#"):
        return False
    in_style = not label.word.islower() or bool(opener and opener.word.islower())
    return in_style or label.kind in ("observation", "final", "input")


def _ends_answer(text: str, label: Label, opener: Label | None) -> bool:
    """An answer may have headings and lists of its own, so only the turn's own style ends it."""
    if label.decoration not in ("", opener.decoration if opener else ""):
        return False
    if label.kind == "action":
        return bool(_LOOKS_CALLED.match(text, label.end))
    if label.kind == "question" and (label.numbered or label.word == "user"):
        return _runs_on(text, label)
    return label.kind in ("thought", "observation", "question", "final")


_THOUGHT_MARKS = re.compile(rf"</?(?:{labels.THINK})>")


def clean_thought(written: str, kinds: tuple[str, ...] = ("thought",)) -> str:
    """A thought without its tags, and without labels of these kinds."""
    lines = _THOUGHT_MARKS.sub("\n", written).split("\n")
    for index, line in enumerate(lines):
        label = label_at(line + "\n", 0)
        if label and label.kind in kinds:
            lines[index] = line[label.end :].replace(label.open_bold, "", 1).lstrip()
    return "\n".join(line.rstrip("\r") for line in lines).strip()
