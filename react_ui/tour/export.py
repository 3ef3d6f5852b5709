"""The guided tour as one HTML file, which needs no install and no network."""

from markupsafe import Markup

from react_ui.explain.export import offline_page, run_section
from react_ui.explain.markup import button, join, tag
from react_ui.explain.views import Renderer
from react_ui.tour import Lesson, recorded, recording, shop
from react_ui.tour.shop_view import shop_data


def tour_html() -> str:
    intro = (
        "These are real runs of a small language model that works for"
        f" {shop.NAME}, an invented shop. Pick a lesson, then press Play or open any step."
    )
    lessons = [_lesson(number, lesson) for number, lesson in enumerate(recorded(), 1)]
    content = [
        tag("p", intro),
        tag("nav", lessons, aria_label="Lessons"),
        tag("div", id="lesson"),
        tag("details", tag("summary", "See the shop's data"), shop_data(())),
    ]
    return offline_page("How an AI works out an answer", join(content))


def _lesson(number: int, lesson: Lesson) -> Markup:
    run = recording(lesson)
    shown = [tag("p.teaching", lesson.teaching), run_section(Renderer().view(run), run)]
    return button(f"{number}. {lesson.title}", "lesson") + tag("template", shown)
