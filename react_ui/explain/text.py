"""Text as HTML, with each number and name tied to the place that it came from."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from react_ui.explain.markup import button, join, tag
from react_ui.explain.numbers import (
    Origin,
    Place,
    is_a_name,
    must_have_an_origin,
    origin_of_name,
    trace,
)
from react_ui.explain.results import ResultTable
from react_ui.tools.maths.numerals import Numeral

_START_OF_AN_ID = re.compile(r"\b[A-Z]+-$")
_NOT_EMPHASIS = re.compile(r"_+|(?<=[A-Za-z\d)])\*+(?=[A-Za-z\d(])")


def anchored(place: Place, parts: Sequence[slice | ResultTable] = (slice(0, None),)) -> Markup:
    """The text of a place, in which any number or name can be highlighted."""
    starts = [number.start for number in place.numbers]

    def stretch(part: slice) -> Markup:
        start, stop, _ = part.indices(len(place.text))
        inside = place.numbers[bisect_left(starts, start) : bisect_left(starts, stop)]
        spans = (
            (each, tag("span", place.text[each.start : each.end], data_at=place.address(each)))
            for each in inside
            if each.end <= stop
        )
        return _spliced(place.text, spans, start, stop)

    drawn = [stretch(part) if isinstance(part, slice) else _table(part, stretch) for part in parts]
    return tag("span", drawn, data_at=place.key)


def _table(grid: ResultTable, stretch: Callable[[slice], Markup]) -> Markup:
    rows = [[tag("td", stretch(cell)) for cell in row] for row in grid.rows]
    headings = [tag("th", each, scope="row" if grid.upright else "col") for each in grid.headings]
    lines = zip(headings, *rows, strict=True) if grid.upright else [headings, *rows]
    return tag("table", tag("tbody", [tag("tr", line) for line in lines]))


def traced_input(value: str, places: Sequence[Place]) -> Markup:
    """A name or an id points to its origin, so the chain shows and an invented one stands out."""
    if not (places and is_a_name(value)):
        return traced(value, places)
    if place := origin_of_name(value, places):
        return _name_button(value, place, places)
    return _unsourced(value) if must_have_an_origin(value) else join([value])


def _name_button(name: str, origin: Place, places: Sequence[Place]) -> Markup:
    title = _told(origin, places[0].turn)
    return button(name, "origin", data_from=origin.key, data_name=True, title=title)


def _unsourced(shown: str) -> Markup:
    """Its words are for a screen reader. On screen, one line below says what the mark means."""
    words = tag("small.unseen", " not from a tool")
    return tag("span.unsourced", shown, words, title="Not from a tool or the question")


def traced(text: str, places: Sequence[Place], answer: bool = False) -> Markup:
    """Numbers point to their origins. In an answer, those with none are marked."""

    def point(number: Numeral, origin: Origin | None) -> tuple[Numeral, str]:
        shown = text[number.start : number.end]
        if letters := _START_OF_AN_ID.search(text, max(number.start - 8, 0), number.start):
            whole = letters[0] + shown
            if place := origin_of_name(whole, places):
                return replace(number, start=letters.start()), _name_button(whole, place, places)
        if origin:
            address = origin.place.address(origin.number)
            title = _told(origin.place, places[0].turn, origin.rounded)
            return number, button(shown, "origin", data_from=address, title=title)
        return number, _unsourced(shown) if answer else shown

    return _spliced(text, (point(*found) for found in trace(text, places, prose=answer)))


def answer_html(text: str, places: Sequence[Place] | None) -> Markup:
    """Lists, tables, bold and code, but no links, pictures or HTML. No places, no tracing."""
    # A lone "44." would be an empty numbered list.
    render = _MARKDOWN.render if "\n" in text.strip() else _MARKDOWN.renderInline
    return Markup(render(text, {"places": places}))


def _told(place: Place, turn: int, rounded: bool = False) -> str:
    if place.turn != turn:
        where = "an earlier question" if place.step is None else "a result in an earlier answer"
    else:
        where = "the question" if place.step is None else f"the result of step {place.step + 1}"
    author = ", which the visitor wrote" if place.edited else ""
    return f"{'Rounded from' if rounded else 'From'} {where}{author}"


def _spliced(
    text: str, drawn: Iterable[tuple[Numeral, str]], start: int = 0, stop: int | None = None
) -> Markup:
    pieces, done = [], start
    for number, html in drawn:
        pieces += [text[done : number.start], html]
        done = number.end
    return join([*pieces, text[done:stop]])


def _keep_operators(state: StateInline, silent: bool) -> bool:
    """Markdown would turn 2*3*4 into 234 with an italic 3."""
    match = _NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("zero", {"breaks": True})
    markdown.enable(["backticks", "emphasis", "fence", "list", "newline", "table"])
    markdown.inline.ruler.before("emphasis", "operators", _keep_operators)

    def draw(wrap: Callable[[str], str]) -> Callable[..., str]:
        def rule(_renderer, tokens, index, _options, env) -> str:  # type: ignore[no-untyped-def]
            text, places = tokens[index].content, env["places"]
            return str(wrap(traced(text, places, answer=True) if places else join([text])))

        return rule

    markdown.add_render_rule("text", draw(str))
    markdown.add_render_rule("code_inline", draw(lambda html: tag("code", html)))
    markdown.add_render_rule("fence", draw(lambda html: tag("pre", html)))
    return markdown


_MARKDOWN = _markdown()
