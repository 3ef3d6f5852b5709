"""Reads the main text of a web page that the user or a tool named."""

import itertools
import warnings
from typing import TYPE_CHECKING

from react_ui.run import Source
from react_ui.tools.awaiting import finish
from react_ui.tools.tool import Appearance, ToolContext, ToolError, ToolResult, make_tool
from react_ui.tools.web.known_urls import find_known

if TYPE_CHECKING:
    import httpx

MAX_SECONDS = 15
MAX_TEXT_CHARACTERS = 6_000
_MAX_ELEMENTS = 15_000  # far past the text that is kept; extraction cannot be interrupted


def _extract(url: str, context: ToolContext) -> ToolResult:
    """Reads the text of a web page."""
    from react_ui.tools.web.fetching import fetch

    known = find_known(url, context)
    if known is None:
        raise ToolError(
            "Only a URL from the user or a search result can be opened. Copy it exactly."
        )
    try:
        response = finish(fetch(known), context.cancelled, MAX_SECONDS)
    except TimeoutError:
        raise ToolError(f"The page took over {MAX_SECONDS} s to load. Try another.") from None
    title, text = _title_and_text(response)
    if not text:
        raise ToolError("The page has no readable text; it may need JavaScript. Try another.")
    if title and title != text.partition("\n")[0]:
        text = f"{title}\n{text}"
    if len(text) > MAX_TEXT_CHARACTERS:
        text = f"{text[:MAX_TEXT_CHARACTERS]}\n[... the rest of the page is cut ...]"
    return ToolResult(
        text, sources=(Source(title=title or response.url.host, url=str(response.url)),)
    )


def _title_and_text(response: "httpx.Response") -> tuple[str, str]:
    kind = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    if kind in ("text/html", "application/xhtml+xml"):
        warnings.filterwarnings("ignore", "SOCKS support")  # trafilatura probes for it on import
        import trafilatura

        page = trafilatura.load_html(
            response.text if response.charset_encoding else response.content
        )
        if page is None:
            return "", ""
        for element in list(itertools.islice(page.iter(), _MAX_ELEMENTS, None)):
            element.getparent().remove(element)
        title = " ".join((page.findtext(".//title") or "").split())[:200]
        return title, trafilatura.extract(page, fast=True, include_comments=False) or ""
    if kind.startswith("text/") or kind.endswith(("json", "xml")):
        return "", response.text.strip()
    raise ToolError(f"This is a file ({kind[:60]}), not a page. Ask the user to attach it.")


web_extractor = make_tool(
    _extract,
    name="web_extractor",
    leaves_machine=True,
    browses_web=True,
    gives="page",
    appearance=Appearance("Web page reader", "Read a web page", "input"),
)
