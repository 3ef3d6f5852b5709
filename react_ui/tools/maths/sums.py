"""Finds the sums in working that is written as prose: "16 inches - 11 inches = 5 inches"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,20}+|\d{1,60}+)(?:\.\d{1,60}+)?(?!\d)"

_EQUALS = re.compile(r"(?<![<>!=])[=≈](?!=)")
_BULLET = re.compile(r"[-*•] (?=\S)|\d{1,2}[.)] (?=\S)")
_DIVIDING_FRACTION = re.compile(r"(?<=[/÷] )\d++/\d++")  # 24 / 3/4
_WORD = r"[^\W\dπ][^\W\d]*+(?:['’-][^\W\d]++)*+['’]?"
_NOTE = r"\((?:[^\W\d]-?[^\W\d][^()]*+|\d++[ -][a-z]{2}(?:[a-z ]|-[a-z])*+)\)"  # 12 (on Monday)
_OPERATOR = r"[-+*/×÷^−]|(?<![^\W\d])x(?= ?[\d$(])|(?<=[\d%)] )(?:times|plus|minus|of)(?= [\d$(])"
_TOKEN = re.compile(
    rf"(?P<unit>(?<=[\w%)]) ?{_NOTE}|/ ?(?!pi\b)(?=[^\W\dπ]-?[^\W\d]){_WORD})"
    rf"|(?P<operator>{_OPERATOR})"
    r"|(?P<unknown>\d++:\d\d|(?<=\d)[A-Za-z]\b|\b[A-Zb-fh-ln-z]\b(?!['’-]\w))"  # a time, or algebra
    rf"|(?P<number>(?:{NUMBER}|\.\d++)(?:%|[²³!](?! [A-Z]))?|π|pi\b)"
    r"|(?P<open>(?:sqrt|√) ?\(|\(|√)|(?P<close>\))"
    rf"|(?P<word>{_WORD})"
    r"|(?P<stop>\d*[^\s$€£¥°])"
)
# After one of these, a sum may be only the end of a longer one: "half of 30 + 4".
_LEADS_IN = re.compile(
    r"of|times|twice|half|double|triple|by|than|plus|minus|from|to|per|root|and|or|[a-z]", re.I
)
# Sums may convert between these without saying so: "2 hours + 30 minutes = 150 minutes".
_MEASURE = re.compile(
    r"(second|minute|min|hour|day|week|month|year|inch|feet|foot|yard|mile|[mck]?m|meter|metre"
    r"|k?g|gram|kilogram|pound|ounce|ml|liter|litre|cup|pint|quart|gallon|dollar|degree)(?:e?s)?"
)
_SCALE = re.compile(
    r"(?:cent|dozen|pair|hundred|thousand|million|billion|quarter|dime|nickel|squared|cubed|percent"
    r"|am|pm|remainder|mod|half|halve|third|fourth|fifth|rd|th|nd|k|r)s?"
)


@dataclass(frozen=True)
class Sum:
    expression: str  # numbers and signs only
    claimed: str  # the result that the working gives, with any sign and %
    # Whether a false sum is surely the writer's slip, and not something that we have misread.
    plain: bool


@dataclass(frozen=True)
class _Side:
    """Numbers joined by operators, with the words that stood among them."""

    parts: tuple[str, ...]
    words: tuple[str, ...]
    opens: bool  # it comes straight after an equals sign, or starts the line
    closes: bool  # it comes straight before one, or ends the line
    whole: bool  # nothing before it could belong to it

    @property
    def number(self) -> str | None:
        text = "".join(self.parts)
        return text if re.fullmatch(rf"-?{NUMBER}%?", text) else None


def sums_in(working: str) -> Iterator[Sum]:
    """In a chain, on one line or several, the first expression is paired with the last result."""
    asked: _Side | None = None
    label = ""
    lines = working.split("\n")
    for line in lines:
        bullet = _BULLET.match(line)
        first, *others = _EQUALS.split(line[bullet.end() :] if bullet else line)
        if not others:
            continue
        if not (asked and _goes_on(label, first.strip())):
            asked, label = _ending(_sides(first)), first.strip()
        for text in others:
            sides = _sides(text)
            opening = sides[0] if sides and sides[0].opens else None
            if asked and opening and opening.number:
                yield Sum(_written(asked), opening.number, _plain(asked, opening))
                asked = None
            # "2 * 3 + 4 = 6 + 4" simplifies the sum, but "2 * 3 = 6 + 4" runs on into another.
            if not (asked and opening and opening.closes and len(opening.parts) < len(asked.parts)):
                asked = _ending(sides)
    # The last sum may get its result only in words: "Total = 20 + 17", "So she has 37 pears."
    if asked and [bool(_EQUALS.search(line)) for line in lines[-2:]] == [True, False]:
        closing = _sides(lines[-1])
        if len(closing) == 1 and closing[0].number:
            yield Sum(_written(asked), closing[0].number, _plain(asked, closing[0]))


def _goes_on(label: str, again: str) -> bool:
    """Whether a line that starts with `again` goes on with the one that started with `label`."""
    shortened = label.startswith(f"{again} ") and not re.search(r"[-+*/\d]", label)
    return again in ("", label) or shortened


def _ending(sides: list[_Side]) -> _Side | None:
    return sides[-1] if sides and sides[-1].closes and not sides[-1].number else None


def _sides(text: str) -> list[_Side]:
    text = _DIVIDING_FRACTION.sub(r"(\g<0>)", text)
    tokens = [(each.lastgroup, each[0]) for each in _TOKEN.finditer(text)]
    tokens = [token for token in tokens if token[0] != "unit"]
    edged = [(None, ""), *tokens, (None, "")]
    sides, start = [], 0
    while start < len(tokens):
        if tokens[start][0] not in ("number", "open") and (start or tokens[0][1] != "-"):
            start += 1
            continue
        end = start + 1
        while end < len(tokens) and _continues(tokens[end - 1][0], *tokens[end]):
            end += 1
        span = tokens[start:end]
        words = tuple(text.lower() for kind, text in span if kind == "word")
        (before, lead), (after, _) = edged[start], edged[end + 1]
        # Otherwise it is part of something else: "x + 3", "3y", "1 1/2".
        tied = before in ("operator", "number") or (after == "unknown" and not words)
        if not (tied or span[-1][0] == "operator"):
            sides.append(
                _Side(
                    parts=tuple(text for kind, text in span if kind != "word"),
                    words=words,
                    opens=start == 0 and not (after == "number" and not words),
                    closes=end == len(tokens),
                    whole=not _LEADS_IN.fullmatch(lead),
                )
            )
        start = end
    return sides


def _continues(last: str | None, kind: str | None, text: str) -> bool:
    if last in ("operator", "open"):
        return kind in ("number", "open") or text == "-"
    return kind in ("operator", "close", "word") or (kind == "open" and last != "word")


def _written(side: _Side) -> str:
    return re.sub(r"(?<=[(√]) | (?=\))", "", " ".join(side.parts))


def _plain(asked: _Side, result: _Side) -> bool:
    def measures(words: tuple[str, ...]) -> set[str]:
        return {found[1] for word in words if (found := _MEASURE.fullmatch(word))}

    given, wanted = measures(asked.words), measures(result.words[:2])
    adds = not {"*", "×", "x", "/", "÷"} & set(asked.parts)
    converts = (len(given) > 1 and adds) or bool(given and wanted - given)
    scaled = any(_SCALE.fullmatch(word) for word in (*asked.words, *result.words[:2]))
    return asked.whole and not converts and not scaled
