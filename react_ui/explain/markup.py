"""Builds HTML in which every plain string is escaped."""

from collections.abc import Iterable

from markupsafe import Markup, escape

Child = str | Iterable["Child"] | None


def tag(name: str, *children: Child, **attributes: str | float | bool | None) -> Markup:
    """`tag("p.note", "Hi", data_step=1)` is `<p class="note" data-step="1">Hi</p>`."""
    name, *classes = filter(None, name.split("."))
    written = "".join(
        f' {key.replace("_", "-")}="{"" if value is True else escape(value)}"'
        for key, value in {"class": " ".join(classes) or None, **attributes}.items()
        if value is not None and value is not False
    )
    end = "" if name in ("img", "input") else f"{join(children)}</{name}>"
    return Markup(f"<{name}{written}>{end}")


def join(children: Iterable[Child]) -> Markup:
    return Markup("").join(
        child if isinstance(child, str) else join(child) for child in children if child
    )


def button(label: Child, do: str, **attributes: str | float | bool | None) -> Markup:
    """The page's script acts on `data-do`."""
    return tag("button", label, type="button", data_do=do, **attributes)
