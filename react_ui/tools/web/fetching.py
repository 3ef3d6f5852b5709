"""Downloads a page from a public address. Imported on first use, as httpx is slow to load."""

import asyncio
import socket

import httpx
import safehttpx  # type: ignore[import-untyped]

from react_ui.tools.tool import ToolError

MAX_PAGE_MB = 5
_MAX_REDIRECTS = 5
_STATUS_ADVICE = {
    401: "The page needs a login.",
    403: "The site refused to show the page.",
    404: "There is no such page.",
    429: "The site is limiting requests.",
}


def user_agent(contact: str | None = None) -> str:
    """In the form that Wikimedia's policy asks for."""
    about = " ".join((contact or "").encode("ascii", "backslashreplace").decode().split())
    return f"ReAct-UI/0.1 {f'({about}) ' if about else ''}httpx/{httpx.__version__}"


async def fetch(url: str) -> httpx.Response:
    try:
        response: httpx.Response = await safehttpx.get(
            url,
            _transport=_PublicOnly(),
            follow_redirects=True,
            max_redirects=_MAX_REDIRECTS,
            max_bytes=MAX_PAGE_MB << 20,
            headers={"User-Agent": user_agent()},
            timeout=None,  # the caller's deadline covers the whole download
        )
    except httpx.ConnectError:
        raise ToolError("Could not connect: the site is down or this machine is offline.") from None
    except (ValueError, httpx.HTTPError, httpx.InvalidURL) as error:
        if "larger than the limit" in str(error):
            raise ToolError(f"The page is over {MAX_PAGE_MB} MB. Try another.") from None
        raise ToolError(f"The page could not be read: {str(error)[:200]}") from None
    if not response.is_success:
        reason = _STATUS_ADVICE.get(response.status_code, "The site failed.")
        raise ToolError(f"{reason} (HTTP {response.status_code}) Try another source.")
    return response


class _PublicOnly(httpx.AsyncBaseTransport):
    """Checks each hop and connects to the address that it checked.

    safehttpx's own check would send the names of private hosts to a public DNS service.
    """

    def __init__(self) -> None:
        self._transports: list[httpx.AsyncBaseTransport] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        addresses = await _addresses_of(request.url.raw_host.decode())
        if not all(map(safehttpx.is_public_ip, addresses)):
            raise ToolError("That address is not on the public internet, so it cannot be opened.")
        self._transports.append(safehttpx.AsyncSecureTransport(addresses))
        return await self._transports[-1].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._transports:
            await transport.aclose()


async def _addresses_of(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        raise ToolError(
            f"Could not find {host}: it is misspelt or this machine is offline."
        ) from None
    return list(dict.fromkeys(str(each[4][0]) for each in found))
