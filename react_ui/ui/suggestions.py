"""What the page offers to ask: missions, an app's own examples, and questions about a file."""

from collections.abc import Mapping

from markupsafe import Markup

from react_ui.explain.markup import button, tag
from react_ui.files import preview
from react_ui.run import Attachment
from react_ui.tour import missions, shop

_SUMS = {
    "Tickets": "I buy 3 tickets at $12 each and popcorn for $8. What do I pay?",
    "Square root": "What is the square root of 144?",
    "Big numbers": "What is 48,271 times 9,613?",
    "Python": "Use Python to add up the numbers from 1 to 100.",
}


def welcome(with_shop: bool) -> Markup:
    """What the chat shows while it is empty."""
    if not with_shop:
        return tag("div", tag("p.aside", "Ask a question below."), id="welcome")
    cards = [
        button(
            [tag("b", each.label), tag("span", each.question)],
            "mission",
            data_question=each.question,
        )
        for each in missions()
    ]
    intro = f"The model works for {shop.NAME}, an invented shop. Pick a mission:"
    return tag("div", tag("p", intro), tag("div.missions", cards), id="welcome")


def suggestion_row(examples: Mapping[str, str] | None, with_shop: bool) -> Markup:
    """The script fills `about-files`, which then stands in for the rest."""
    if examples is None:
        examples = {} if with_shop else _SUMS
    chips = [
        button(each.label, "mission", title=each.question, data_question=each.question)
        for each in (missions() if with_shop else ())
    ]
    return tag(
        "div",
        tag("span.aside", "Try"),
        tag("span", id="about-files"),
        tag("span.general", chips, _examples(examples)),
        id="examples",
    )


def about_file(file: Attachment) -> list[Markup]:
    if file.kind == "document":
        return _examples(
            {
                "Summarise it": f"Summarise {file.name}.",
                "Dates and amounts": f"Which dates and amounts does {file.name} give?",
            }
        )
    read = preview(file)
    kinds = {
        name: kind.partition(",")[0] for name, kind in zip(read.columns, read.types, strict=True)
    }
    numbers = [name for name, kind in kinds.items() if kind in ("integer", "number")]
    texts = [name for name, kind in kinds.items() if kind == "text"]
    questions = {"Count the rows": f"How many rows does {file.name} have?"}
    if numbers:  # the first columns tend to be ids and years, and the last the amounts
        questions["Total"] = f"What is the total of {numbers[-1]}?"
    if numbers and texts:
        questions["Highest"] = f"Which {texts[0]} has the highest total {numbers[-1]}?"
        questions["Chart"] = f"Draw a bar chart of total {numbers[-1]} by {texts[0]}."
    return _examples(questions)


def _examples(questions: Mapping[str, str]) -> list[Markup]:
    """Each fills the box, to be changed or sent."""
    return [button(label, "example", title=text) for label, text in questions.items()]
