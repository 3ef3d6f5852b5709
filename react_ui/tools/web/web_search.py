"""Keyless search: Wikipedia's API and the engines behind ddgs, asked at the same time."""

import asyncio
import re
import textwrap
import threading
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from react_ui.run import Source
from react_ui.tools.awaiting import finish
from react_ui.tools.tool import Appearance, Tool, ToolContext, ToolError, ToolResult, make_tool

WIKIPEDIA_API = "https://{language}.wikipedia.org/w/api.php"
ENGINES = "duckduckgo,yahoo,startpage"  # not ddgs's Wikipedia, which hides who is calling
MAX_SECONDS = 10
MAX_QUERY_CHARACTERS = 300  # Wikipedia's own limit
_MAX_RESULTS = 4
_SNIPPET_CHARACTERS = 350
_LANGUAGE_BY_SCRIPT = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7a3]", "zh": "[\u4e00-\u9fff]"}

_OFFLINE = "could not be reached; this machine may be offline"


@dataclass(frozen=True)
class _Hit:
    title: str
    url: str
    text: str


class _ServiceError(Exception):
    """Its message completes a sentence that starts with the service's name."""


def make_web_search(contact: str | None = None) -> Tool:
    """`contact` is the operator's email address or URL, for which Wikipedia allows more calls."""
    wikipedia = _Wikipedia(contact)

    def web_search(query: str, context: ToolContext) -> ToolResult:
        """Searches the web."""
        query = " ".join(query.split())
        if not 0 < len(query) <= MAX_QUERY_CHARACTERS:
            raise ToolError("Give a few words to search for.")

        async def ask_both() -> tuple[list[_Hit] | str, list[_Hit] | str]:
            return await asyncio.gather(
                _hits_or_reason("Wikipedia", wikipedia.search(query)),
                _hits_or_reason("The search engines", asyncio.to_thread(_search_engines, query)),
            )

        return _report(*finish(ask_both(), context.cancelled))

    return make_tool(
        web_search,
        leaves_machine=True,
        browses_web=True,
        gives="search_results",
        appearance=Appearance("Web search", "Searched the web", "input"),
    )


async def _hits_or_reason(service: str, search: Awaitable[list[_Hit]]) -> list[_Hit] | str:
    try:
        return await asyncio.wait_for(search, MAX_SECONDS)
    except TimeoutError:
        return f"{service} did not answer in time."
    except _ServiceError as error:
        return f"{service} {error}."


def _report(*replies: list[_Hit] | str) -> ToolResult:
    hits: dict[str, _Hit] = {}
    for hit in (hit for reply in replies if isinstance(reply, list) for hit in reply):
        if re.match(r"https?://\S", hit.url):
            hits.setdefault(unquote(hit.url), hit)
    shown = list(hits.values())[:_MAX_RESULTS]
    if shown:
        text = "\n".join(f"{hit.title} <{hit.url}>\n{_snippet(hit.text)}".strip() for hit in shown)
        return ToolResult(text, sources=tuple(Source(title=h.title, url=h.url) for h in shown))
    reasons = " ".join(reply for reply in replies if isinstance(reply, str))
    if isinstance(replies[0], str):  # only Wikipedia can say for sure that nothing matches
        raise ToolError(f"{reasons} Answer without the web, and say so.")
    return ToolResult(f"No results. Try fewer or other words. {reasons}".strip())


def _snippet(text: str) -> str:
    lines = textwrap.wrap(" ".join(text[: 2 * _SNIPPET_CHARACTERS].split()), _SNIPPET_CHARACTERS)
    return f"{lines[0]} ..." if len(lines) > 1 else "".join(lines)


def _search_engines(query: str) -> list[_Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        found = DDGS(timeout=4).text(query, max_results=_MAX_RESULTS, backend=ENGINES)
    except TimeoutException:
        raise TimeoutError from None
    except DDGSException as error:
        if str(error) == "No results found.":  # ddgs says the same when it is throttled
            raise _ServiceError("found nothing or are limiting requests") from None
        raise _ServiceError(_OFFLINE) from None
    return [_Hit(each["title"][:150], each["href"], each["body"]) for each in found]


class _Wikipedia:
    """Keeps to Wikimedia's rules: say who calls, three calls at once, and honour Retry-After."""

    def __init__(self, contact: str | None) -> None:
        self._contact = contact
        self._slots = threading.BoundedSemaphore(3)
        self._not_before = 0.0

    async def search(self, query: str) -> list[_Hit]:
        while not self._slots.acquire(blocking=False):  # each call has an event loop of its own
            await asyncio.sleep(0.05)
        try:
            reply = await self._ask(query)
        finally:
            self._slots.release()
        pages = sorted(reply.get("query", {}).get("pages", []), key=lambda page: page["index"])
        return [_Hit(page["title"], page["fullurl"], page.get("extract", "")) for page in pages]

    async def _ask(self, query: str) -> Any:
        import httpx

        from react_ui.tools.web.fetching import user_agent

        if time.monotonic() < self._not_before:
            raise _ServiceError("is limiting requests")
        scripts = (code for code, signs in _LANGUAGE_BY_SCRIPT.items() if re.search(signs, query))
        url = WIKIPEDIA_API.format(language=next(scripts, "en"))
        asked = {"action": "query", "format": "json", "formatversion": "2"}
        asked |= {"generator": "search", "gsrsearch": query, "gsrlimit": "2"}
        asked |= {"prop": "extracts|info", "exintro": "1", "explaintext": "1", "inprop": "url"}
        try:
            async with httpx.AsyncClient(timeout=None) as client:
                headers = {"User-Agent": user_agent(self._contact)}
                response = await client.get(url, params=asked, headers=headers)
            reply = response.json() if response.is_success else {}
        except httpx.HTTPError:
            raise _ServiceError(_OFFLINE) from None
        except ValueError:
            raise _ServiceError("sent a reply that could not be read") from None
        code = reply.get("error", {}).get("code")  # API errors come with status 200
        if response.status_code == 429 or code == "ratelimited":
            wait = response.headers.get("retry-after", "")
            self._not_before = time.monotonic() + (int(wait) if wait.isdecimal() else 5)
            raise _ServiceError("is limiting requests")
        if code or not response.is_success:
            raise _ServiceError(f"failed ({code or f'HTTP {response.status_code}'})")
        return reply
