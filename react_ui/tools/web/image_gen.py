"""Makes a picture through huggingface_hub's inference client."""

import base64
import io
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from react_ui.run import Picture
from react_ui.tools.awaiting import finish
from react_ui.tools.tool import Appearance, Tool, ToolContext, ToolError, ToolResult, make_tool

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SECONDS = 120
MAX_PROMPT_CHARACTERS = 2_000
_MAX_SIDE = 1024

_REFUSED_TOKEN = "refused the app's token (HF_TOKEN)"
_BY_STATUS = {
    400: "refused this prompt; try other words",
    401: _REFUSED_TOKEN,
    402: "has no credit left",
    403: _REFUSED_TOKEN,
    404: "does not have this model",
    422: "refused this prompt; try other words",
    429: "is limiting requests",
    503: "is starting up or busy",
}


def make_image_gen(model_or_url: str) -> Tool:
    def image_gen(prompt: str, context: ToolContext) -> ToolResult:
        """Makes a picture from a description."""
        prompt = prompt.strip()
        if not 0 < len(prompt) <= MAX_PROMPT_CHARACTERS:
            raise ToolError("Describe the picture in a sentence or two.")
        try:
            image = finish(_generate(model_or_url, prompt), context.cancelled, MAX_SECONDS)
        except TimeoutError:
            raise _failure(f"took over {MAX_SECONDS} s") from None
        image.thumbnail((_MAX_SIDE, _MAX_SIDE))
        file = io.BytesIO()
        image.save(file, "WEBP", quality=90)
        encoded = base64.b64encode(file.getvalue()).decode()
        picture = Picture(media_type="image/webp", base64=encoded, caption=prompt)
        return ToolResult("The picture is made, and the user can see it.", pictures=(picture,))

    return make_tool(
        image_gen,
        seconds=MAX_SECONDS + 10.0,
        leaves_machine=True,
        gives="anything",
        appearance=Appearance("Picture maker", "Made a picture", "result"),
    )


async def _generate(model_or_url: str, prompt: str) -> "Image":
    import httpx2
    from huggingface_hub import AsyncInferenceClient
    from huggingface_hub.errors import HfHubHTTPError

    # The libraries' messages are not passed on: they hold the endpoint's URL, which may be secret.
    try:
        async with AsyncInferenceClient(model_or_url, token=_token_for(model_or_url)) as client:
            image: Image = await client.text_to_image(prompt)
        image.load()
    except HfHubHTTPError as error:
        status = error.response.status_code
        raise _failure(f"{_BY_STATUS.get(status, 'failed')} (HTTP {status})") from None
    except (httpx2.HTTPError, ConnectionError):
        raise _failure("could not be reached") from None
    except ValueError:
        raise _failure("needs a token (HF_TOKEN) and a model that a provider serves") from None
    except OSError:
        raise _failure("sent something that is not a picture") from None
    return image


def _token_for(model_or_url: str) -> str | None:
    """None has the client use the operator's token, which must not go to anyone else's server."""
    host = urlsplit(model_or_url).hostname
    ours = host is None or f".{host}".endswith((".huggingface.co", ".huggingface.cloud"))
    return None if ours else "none"


def _failure(what: str) -> ToolError:
    return ToolError(f"The picture service {what}. No picture was made.")
