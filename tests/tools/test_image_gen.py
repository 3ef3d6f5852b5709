import base64
import io
import json

import pytest
from huggingface_hub import constants
from huggingface_hub.inference._providers import PROVIDERS
from PIL import Image

from react_ui.tools.web import image_gen
from react_ui.tools.web.image_gen import make_image_gen


@pytest.fixture(autouse=True)
def operator_token(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")


def png(size):
    file = io.BytesIO()
    Image.new("RGB", size, "red").save(file, "PNG")
    return file.getvalue()


def test_gives_a_picture_of_bounded_size(stand_in, use):
    url = stand_in.reply("/draw", png((2048, 1024)), content_type="image/png")
    [picture] = use(make_image_gen(url), prompt="a red field").pictures
    image = Image.open(io.BytesIO(base64.b64decode(picture.base64)))
    assert (image.size, image.get_format_mimetype()) == ((1024, 512), picture.media_type)
    assert picture.caption == json.loads(stand_in.requests[0].body)["inputs"] == "a red field"


def test_a_hub_name_goes_to_its_provider(stand_in, use, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", stand_in.url)
    monkeypatch.setattr(PROVIDERS["hf-inference"]["text-to-image"], "base_url", stand_in.url)
    served = {"status": "live", "providerId": "owner/painter", "task": "text-to-image"}
    about = {"id": "owner/painter", "pipeline_tag": "text-to-image"}
    stand_in.reply(
        "/api/models/owner/painter", about | {"inferenceProviderMapping": {"hf-inference": served}}
    )
    stand_in.reply("/models/owner/painter", png((8, 8)))
    assert use(make_image_gen("owner/painter"), prompt="a cat").pictures
    assert stand_in.requests[-1].headers["authorization"] == "Bearer hf_made_up"
    assert "does not have this model" in use(make_image_gen("owner/typo"), prompt="a cat").text


def test_the_operators_token_goes_only_to_hugging_face(stand_in, use):
    use(make_image_gen(stand_in.reply("/draw", png((8, 8)))), prompt="a cat")
    assert "hf_made_up" not in str(stand_in.requests[0].headers)
    assert image_gen._token_for("owner/model") is None
    assert image_gen._token_for("https://x.endpoints.huggingface.cloud") is None
    assert image_gen._token_for("https://nothuggingface.co") is not None


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"error": "Invalid credentials"}, 401, "token"),
        ({"error": "Credits used up"}, 402, "credit"),
        ({"error": "Bad input"}, 400, "other words"),
        ({"error": "Too many requests"}, 429, "limiting"),
        ({"error": "Model is loading"}, 503, "starting up"),
        ({"done": True}, 200, "not a picture"),
        (png((64, 64))[:60], 200, "not a picture"),
    ],
    ids=range(7),
)
def test_failures_name_the_cause_but_not_the_endpoint(stand_in, use, body, status, cause):
    result = use(make_image_gen(stand_in.reply("/private", body, status)), prompt="a cat")
    assert result.failed and cause in result.text and "private" not in result.text


def test_offline(stand_in, use):
    assert "not be reached" in use(make_image_gen(f"{stand_in.url}/drop"), prompt="a cat").text


def test_deadline(stand_in, use, monkeypatch):
    monkeypatch.setattr(image_gen, "MAX_SECONDS", 0.5)
    stand_in.drip("/slow")
    assert "took over" in use(make_image_gen(f"{stand_in.url}/slow"), prompt="a cat").text
