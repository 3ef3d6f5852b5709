"""Text as HTML, with each number tied to the place that it came from."""

import re
from collections.abc import Callable, Iterable, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from react_ui.explain.markup import button, join, tag
from react_ui.explain.numbers import Origin, Place, trace
from react_ui.tools.maths.numerals import Number

_NOT_EMPHASIS = re.compile(r"_+|(?<=[A-Za-z\d)])\*+(?=[A-Za-z\d(])")


def anchored(place: Place) -> Markup:
    """The text of a place, in which any number can be highlighted."""
    spans = (
        (each, tag("span", place.text[each.start : each.end], data_at=place.address(each)))
        for each in place.numbers
    )
    return _spliced(place.text, spans)


def traced(text: str, places: Sequence[Place], answer: bool = False) -> Markup:
    """Numbers point to their origins. In an answer, those with none are marked."""

    def point(shown: str, origin: Origin | None) -> str:
        if origin:
            address = origin.place.address(origin.number)
            return button(shown, "origin", data_from=address, title=_told(origin, places[0].turn))
        return tag("span.unsourced", shown, tag("small", " not from a tool")) if answer else shown

    found = trace(text, places, prose=answer)
    return _spliced(text, ((n, point(text[n.start : n.end], origin)) for n, origin in found))


def answer_html(text: str, places: Sequence[Place] | None) -> Markup:
    """Lists, tables, bold and code, but no links, pictures or HTML. No places, no tracing."""
    # A lone "44." would be an empty numbered list.
    render = _MARKDOWN.render if "\n" in text.strip() else _MARKDOWN.renderInline
    return Markup(render(text, {"places": places}))


def _told(origin: Origin, turn: int) -> str:
    place = origin.place
    if place.turn != turn:
        where = "an earlier question" if place.step is None else "a result in an earlier answer"
    else:
        where = "the question" if place.step is None else f"the result of step {place.step + 1}"
    author = ", which the visitor wrote" if place.edited else ""
    return f"{'Rounded from' if origin.rounded else 'From'} {where}{author}"


def _spliced(text: str, drawn: Iterable[tuple[Number, str]]) -> Markup:
    pieces, done = [], 0
    for number, html in drawn:
        pieces += [text[done : number.start], html]
        done = number.end
    return join([*pieces, text[done:]])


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
