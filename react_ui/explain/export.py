"""A run, or a comparison of runs, as one HTML file that works offline."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup

from react_ui.explain import wording
from react_ui.explain.markup import join, tag
from react_ui.explain.numbers import quotes_in
from react_ui.explain.views import SLOTS, Renderer, View
from react_ui.run import Run


def asset(name: str) -> str:
    return (files("react_ui.explain") / "static" / name).read_text(encoding="utf-8")


def card_styles() -> str:
    return "\n".join(map(asset, ("theme.css", "cards.css", "views.css")))


def export_html(run: Run, history: Sequence[Run] = (), *, prompts: bool = False) -> str:
    """Prompts are left out unless asked for, as they hold earlier turns and parts of files."""
    alone = run.but(quotes=quotes_in(run, history))
    return export_view(Renderer(with_prompts=prompts, folding=False).view(alone), run)


def export_view(view: View, run: Run) -> str:
    return offline_page(wording.one_line(run.question), run_section(view, run))


def run_section(view: View, run: Run) -> Markup:
    slots = {slot: join(view.get(slot, {}).values()) for slot in SLOTS}
    model, temperature = wording.model_name(run.model), f"{run.settings.temperature:g}"
    return Markup(asset("run.html")).format(model=model, temperature=temperature, **slots)


def offline_page(title: str, content: Markup) -> str:
    # One inline module, so the line with which the second imports the first is left out.
    script = asset("cards.js") + asset("export.js").partition("\n")[2]
    digest = b64encode(sha256(script.encode()).digest()).decode()
    page = Markup(asset("export.html")).format(
        title=title,
        policy=f"default-src 'none'; img-src data:; style-src 'unsafe-inline';"
        f" script-src 'sha256-{digest}'",
        style=tag("style", Markup(card_styles())),
        script=tag("script", Markup(script), type="module"),
        content=content,
        caveat=wording.CAVEAT,
    )
    return str(page)
