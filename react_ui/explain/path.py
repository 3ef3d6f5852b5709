"""A run at a glance: one strip from the question, through each tool, to the answer."""

from markupsafe import Markup

from react_ui.explain import wording
from react_ui.explain.cards import TROUBLE
from react_ui.explain.markup import button, tag
from react_ui.run import Run, Step
from react_ui.step import Pending, Refused, Writing


def path(run: Run, activity: str | None) -> Markup:
    """Picking a stop opens its card."""
    stops = [tag("li", tag("span.stop", "Question"))]
    for index, step in enumerate(run.steps):
        live = run.outcome is None and index == len(run.steps) - 1
        paused = live and activity is None and step.status == "ready"
        label, mark = ("?", None) if paused else _label_and_mark(step, run)
        stop = button(
            label,
            "open_step",
            aria_label=f"Step {index + 1}: {label}{f' ({mark})' if mark else ''}",
            aria_current="step" if live else None,
        )
        kind = "failed" if mark else "answer" if step.status == "answered" else ""
        stops.append(tag(f"li.{kind}", stop, data_moment=2 * index))
    return tag("ol.path", stops, aria_label="The path so far")


def _label_and_mark(step: Step, run: Run) -> tuple[str, str | None]:
    """The mark says what went wrong, if anything did."""
    name = wording.appearance_of(step.tool).name if step.tool else None
    match step.state:
        case Writing() | Pending():
            return name or "…", "not finished" if run.outcome else None
        case Refused(status="denied", tool=tool):
            return name or tool, "denied"
    if step.status in TROUBLE:
        return name or "Unusable", "failed"
    return name or "Answer", None
