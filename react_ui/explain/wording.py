"""What happened, in words for someone who has never programmed."""

from pathlib import PureWindowsPath

from react_ui.explain.results import ResultTable, lay_out, plain
from react_ui.run import Caution, Run, Step
from react_ui.step import Answered, Doubted, Notice, Pending, Refused, Returned, Unusable, Writing
from react_ui.tools.builtin import every_built_in
from react_ui.tools.tool import Appearance

_LINE_CHARACTERS = 48
_LONG_LINE_CHARACTERS = 90

CAVEAT = (
    "A thought is text that the model wrote, not proof of how it decided."
    " Pick anything underlined to see where it came from, which is not whether it is right."
)
CAUTIONS: dict[Caution, str] = {
    "cut_off": "This answer was cut off at the length limit, so its end is missing.",
    "step_limit": "It ran out of steps before it had finished, so this may be a guess.",
    "stuck": "It kept repeating itself and was made to answer, so this may be a guess.",
    "denied": "An action was denied, so that action was not done.",
    "tools_failed": "No tool call worked, so nothing in this answer came from a tool.",
}
NOTICES: dict[Notice, str] = {
    "no_grammar": "The server could not hold the model to the format, so it wrote freely.",
    "reasoning_cut": "Its reasoning reached the limit, so the app ended it there.",
    "calls_left_out": (
        "It asked for several tools at once. Only the first was taken up, and it was told so."
    ),
}
QUOTED = {
    "question": "From an earlier question: ",
    "result": "From a tool, in an earlier answer: ",
    "edited_result": "Written by the visitor, in an earlier answer: ",
}
# These two, and the "doubted" card, are for runs saved in format 1.
_RETIRED = {"check_sums": Appearance("Sum checker", "Had its sums checked", "result")}
BLANK_PAGE = "The model picked its tool first, then wrote the working above on a blank page."


def prompts_of(step: Step) -> str:
    both = f"{step.prompt}\n\n[Note from the app: then, on the blank page, it saw only this.]\n\n"
    return both + step.working_prompt if step.working_prompt else step.prompt


def appearance_of(tool: str) -> Appearance:
    """Anyone else's tool is named in words: read_order becomes "Read order"."""
    built_in = every_built_in().get(tool)
    name = " ".join(filter(None, tool.split("_"))) or tool
    name = name[:1].upper() + name[1:]
    own = built_in.appearance if built_in else _RETIRED.get(tool)
    return own or Appearance(name, name, "input_and_news")


def model_name(model: str) -> str:
    """Without its owner, or the folders that it is in."""
    return PureWindowsPath(model).name  # which knows both kinds of slash


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str, characters: int = _LINE_CHARACTERS) -> str:
    line = " ".join(text.split())
    if len(line) <= characters:
        return line
    # Cut between words where there are any, since half a number is another number.
    return line[:characters].rsplit(" ", 1)[0] + " …"


def error_line(observation: str) -> str:
    """A Python traceback ends with the line that says what went wrong."""
    if "Traceback (most recent call last)" not in observation:
        return observation
    lines = observation.split("Traceback (most recent call last)")[-1].splitlines()[1:]
    return "\n".join(line for line in lines if not line.startswith(" ")) or "The code failed."


def headline(step: Step, ended: bool) -> tuple[str, str]:
    """The title of a step's card, and the detail that follows it."""
    given = one_line(plain(list(step.arguments.values())))
    match step.state:
        case Writing() if ended:
            return "Cut short", "the model had not finished this step"
        case Writing(answer=answer):
            begun = step.tokens or step.thought
            return "Answering…" if answer else "Thinking…" if begun else "Reading…", ""
        case Pending(status=status, tool=tool):
            name = appearance_of(tool).name
            if status == "asking":
                return f"Did not use {name}" if ended else f"Asks to use {name}", given
            return f"{name} did not finish" if ended else f"Waiting for {name}", given
        case Returned(status=status, tool=tool, observation=observation) as returned:
            if status == "done":
                return appearance_of(tool).did, _detail(returned, given)
            why = error_line(observation).removeprefix("Error: ")
            return f"{appearance_of(tool).name} failed", one_line(why, _LONG_LINE_CHARACTERS)
        case Refused(status="denied", tool=tool):
            return f"Was not allowed to use {appearance_of(tool).name}", given
        case Refused(status="repeated"):
            return "Repeated itself", "the same action as before, so it did not run again"
        case Unusable() if step.cut_off:
            return "Wrote too much", "the app cut it off, so nothing ran"
        case Unusable() | Refused():
            return "Wrote something unusable", "nothing ran, and the app said what to fix"
        case Doubted():
            return "Was asked to look again", "its answer did not match the last result"
        case Answered():
            return "Answered", "cut off before its end" if step.cut_off else ""


def _detail(step: Returned, given: str) -> str:
    result = "" if step.pictures else one_line(lay_out(step.observation).text)
    match appearance_of(step.tool).detail:
        case "equation":
            return f"{given} = {result}"
        case "input":
            return given
        case "result":
            return result
        case "input_and_news":
            return " → ".join(filter(None, [given, _news(step)]))


def _news(step: Returned) -> str:
    """Of a record, the values that the tool was not given. A name or an id needs no heading."""
    result = lay_out(step.observation)
    match result.parts:
        case [ResultTable(headings=headings, rows=[cells])]:
            given = set(map(plain, step.arguments.values()))
            fields = zip(headings, (result.text[cell] for cell in cells), strict=True)
            news = [
                value if value[:1].isupper() else f"{name} {value}"
                for name, value in fields
                if value not in given
            ]
            return one_line(", ".join(news), _LONG_LINE_CHARACTERS)
    return one_line(result.text, _LONG_LINE_CHARACTERS)


def no_answer(run: Run, activity: str | None) -> str:
    """What the chat says in place of an answer."""
    if run.outcome == "failed":
        return run.error
    if activity and not run.outcome:
        return activity
    if not (request := run.unanswered_request):
        return "Stopped before it answered." if run.outcome else "Paused."
    tool = appearance_of(request.tool).name
    if run.outcome:
        return f"It asked to use {tool}. No permission was given, so that was not done."
    return f"It is waiting for you to allow or deny its use of {tool}."


def ending(run: Run) -> tuple[str, str] | None:
    """The title and text of the card that closes a run, if there is something to point out."""
    match run.outcome:
        case "stopped" if run.unanswered_request:
            return "The action was not done", "It needed permission, and none was given."
        case "stopped":
            return "It was stopped", "The run ended before the model had answered."
        case "failed":
            return "It could not go on", run.error
        case "step_limit":
            limit = count(run.settings.max_iterations, "step")
            return "It ran out of steps", (
                f"The step limit (Max iterations) is {limit}."
                " The app then allowed only an answer, which may be a guess."
            )
        case "stuck":
            return "It kept repeating itself", (
                "Two steps in a row got nowhere."
                " The app then allowed only an answer, which may be a guess."
            )
        case "cut_off":
            return "Its answer was cut off", CAUTIONS["cut_off"]
        case "answered" if "tools_failed" in run.cautions:
            return "No tool worked", CAUTIONS["tools_failed"]
        case "answered" if not any(step.tool for step in run.steps):
            why = "It chose none of its tools" if run.tools else "No tools were on offer"
            return "It used no tool", f"{why}, so it answered from its training and its prompt."
    return None
