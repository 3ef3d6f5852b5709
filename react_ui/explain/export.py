"""A run as one HTML file that works offline."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup

from react_ui.explain import wording
from react_ui.explain.markup import join, tag
from react_ui.explain.views import Painter
from react_ui.run import Run


def asset(name: str) -> str:
    return (files("react_ui.explain") / "static" / name).read_text(encoding="utf-8")


def card_styles() -> str:
    return "\n".join(map(asset, ("theme.css", "cards.css", "views.css")))


def export_html(run: Run) -> str:
    script = asset("cards.js") + asset("export.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    slots = {slot: join(pieces.values()) for slot, pieces in Painter().view(run).items()}
    page = Markup(asset("export.html")).format(
        title=wording.one_line(run.question),
        policy=f"default-src 'none'; img-src data:; style-src 'unsafe-inline';"
        f" script-src 'sha256-{digest}'",
        style=tag("style", Markup(card_styles())),
        script=tag("script", Markup(script)),
        model=run.model,
        temperature=f"{run.settings.temperature:g}",
        caveat=wording.CAVEAT,
        **slots,
    )
    return str(page)
