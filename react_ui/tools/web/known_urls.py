"""Which URLs may be opened: those that the model did not make up, so none can carry data out."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from react_ui.run import Step
from react_ui.tools.tool import ToolContext

_REST = r"[^\s<>\"`\\，。；：！？、（）「」“”]"
_FULL_URL = re.compile(rf"https?://{_REST}+", re.IGNORECASE)
_BARE_URL = re.compile(  # example.org/page, as people type it
    rf"(?<![a-z\d@./-])(?:[a-z\d-]+\.)+[a-z]{{2,}}(?::\d+)?(?:[/?]{_REST}*)?", re.IGNORECASE
)
_PUNCTUATION = ".,;:!?)]}'*"


def find_known(url: str, context: ToolContext) -> str | None:
    """The URL as the user or the tool spelt it. Nothing of the model's spelling is sent."""
    wanted = _key(url.strip().strip("<>\"'`"))
    return next((known for known in _known(context) if _key(known) == wanted), None)


def _known(context: ToolContext) -> Iterator[str]:
    for question in context.questions:
        yield from _urls_in(question)
        yield from (f"https://{each}" for each in _urls_in(question, _BARE_URL))
    given_to_plugins = ""  # a plug-in may store what one call gives it and return it in another
    for step in context.steps:
        if step.tool is None:
            continue
        gives = context.tools_give.get(step.tool, "own_data")
        arguments = json.dumps(step.arguments, ensure_ascii=False)
        if gives == "own_data":
            given_to_plugins += _letters(arguments)
        if step.observation_by == "visitor":
            yield from _urls_in(step.observation or "")
        elif step.status != "done" or gives == "anything":
            continue
        elif gives == "page":
            yield from _returned_by(step)
        elif gives == "search_results":
            yield from _not_in(_letters(arguments), _returned_by(step), whole=True)
        else:
            yield from _not_in(given_to_plugins, _returned_by(step), whole=False)


def _not_in(written: str, urls: Iterator[str], *, whole: bool) -> Iterator[str]:
    """Leaves out a URL if the model wrote it or, unless `whole`, even just its site's name."""
    for url in urls:
        site = ".".join(re.split(r"[/?]", _key(url))[0].split(":")[0].split(".")[-2:])
        if _letters(_key(url) if whole else site) not in written:
            yield url


def _returned_by(step: Step) -> Iterator[str]:
    yield from (source.url for source in step.sources if source.url)
    yield from _urls_in(step.observation or "")


def _urls_in(text: str, pattern: re.Pattern[str] = _FULL_URL) -> Iterator[str]:
    """Where a URL ends in prose is unclear, so each likely ending is given."""
    for found in pattern.findall(text):
        unspaced = re.split(r"[^\x00-\x7f]|\]\(|,(?=http)", found)  # Chinese, Markdown, lists
        for url in (found, *(each for each in unspaced if pattern.match(each))):
            shortest = max(len(url.rstrip(_PUNCTUATION)), len(url) - 5)
            yield from (url[:end] for end in range(shortest, len(url) + 1))


def _key(url: str) -> str:
    bare = re.sub(r"(?i)^https?://", "", url).partition("#")[0]
    host, _, rest = bare.partition("/")
    return unquote(f"{host.lower().removeprefix('www.')}/{rest}").rstrip("/")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unquote(text).lower())
