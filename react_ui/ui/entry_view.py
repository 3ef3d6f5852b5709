"""How each kind of entry is drawn, on screen and in an export."""

from dataclasses import replace
from itertools import chain

from react_ui.explain import wording
from react_ui.explain.comparisons import Side, many_times, side_by_side
from react_ui.explain.markup import tag
from react_ui.explain.numbers import quotes_in
from react_ui.explain.views import Pieces, Renderer, View
from react_ui.settings import Settings
from react_ui.ui.conversations import Conversation, Entry


class EntryView:
    def __init__(self, conversation: Conversation, entry: Entry, exported: bool = False) -> None:
        """An export holds no prompts, and of earlier turns only the numbers that it quotes."""
        self._turn = len(conversation.history(entry))
        self._entry = _with_quotes(conversation, entry) if exported else entry

        def renderer(of: Entry) -> Renderer:
            return Renderer(
                () if exported else conversation.seen_by(of),
                turn=self._turn,
                editable=not exported and of.kind not in ("five_times", "no_tools"),
                with_prompts=not exported,
                folding=not exported,
                tools=conversation.tools,
                parsed=conversation.parsed,
            )

        self._original = renderer(entry.turn)
        self._own = [renderer(entry) for _ in entry.runs]

    def draw(self) -> View:
        entry, renderer = self._entry, self._own[0]
        match entry.kind:
            case "asked":
                return renderer.view(entry.run, entry.activity)
            case "opened":
                model = wording.model_name(entry.run.model)
                head = note(f"Opened from a file, which names {model} as its model.")
                return renderer.view(entry.run, entry.activity) | {"head": head}
            case "retry":
                said = note("Retry. What is above stays until there is a new answer.")
                chat = said | {"answer": renderer.answer(entry.run, entry.activity)}
                return renderer.view(entry.run, entry.activity) | {"chat": chat}
            case "what_if":
                return self._beside_original("Original", "With your change", marked=True)
            case "no_tools":
                sides = self._beside_original("With tools", "Without tools", marked=False)
                return sides | {"head": note(self._how_fair())}
            case "other_model":
                left, right = (wording.model_name(each.run.model) for each in (entry.turn, entry))
                sides = self._beside_original(left, right, marked=True)
                return sides | {"head": note(self._what_else_differs())}
            case "five_times":
                return many_times(self._own, entry.runs)

    def draw_alone(self) -> View:
        """With the question, which on screen only the entry's turn shows."""
        view = self.draw()
        if self._entry.parent is None:
            return view
        question = {"question": self._own[0].question(self._entry.run)}
        answer = {key: piece for key, piece in view.get("chat", {}).items() if key == "answer"}
        return view | {"chat": question | answer}

    def _beside_original(self, left: str, right: str, marked: bool) -> View:
        turn, entry = self._entry.turn, self._entry
        return side_by_side(
            Side(left, self._original, turn.run, turn.activity),
            Side(right, self._own[0], entry.run, entry.activity),
            marked,
        )

    def _what_else_differs(self) -> str:
        original, other = self._entry.turn.run.settings, dict(self._entry.run.settings)
        titles = [
            str(Settings.model_fields[name].title).lower()
            for name, value in original
            if value != other[name]
        ]
        if not titles:
            return "Both runs have the same question, tools and settings."
        return f"Both runs have the same question. These settings differ: {', '.join(titles)}."

    def _how_fair(self) -> str:
        original, bare = self._entry.turn.run, self._entry.run
        models = [wording.model_name(run.model) for run in (original, bare)]
        said = ["Both runs have the same settings."]
        if all(models) and models[0] != models[1]:
            said.append(f"The models differ: {models[0]} and {models[1]}.")
        if self._turn:
            said.append(
                "Without tools, the model can still read this chat's earlier answers, which may"
                " hold what a tool found. To test it alone, ask in a new chat."
            )
        if bare.files:
            said.append("It is still shown the description of each attached file.")
        return " ".join(said)


def _with_quotes(conversation: Conversation, entry: Entry) -> Entry:
    """A copy in which each run has the quotes of all, since they are shown under one question."""
    shown = [entry, entry.turn] if entry.kind in ("what_if", "no_tools", "other_model") else [entry]
    found = [quotes_in(run, conversation.seen_by(each)) for each in shown for run in each.runs]
    quotes = tuple(dict.fromkeys(chain(*found)))

    def copy(each: Entry) -> Entry:
        runs = [run.but(quotes=quotes) for run in each.runs]
        return replace(each, runs=runs, parent=each.parent and copy(each.parent))

    return copy(entry)


def note(text: str) -> Pieces:
    return {"note": tag("p.aside.note", text)}
