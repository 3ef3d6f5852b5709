"""The `react-ui` command."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from react_ui.agent.loop import Agent
from react_ui.agent.startup import model_for, tools_for, tools_on_at_start
from react_ui.cli.permission import ask_on_terminal, to_the_end
from react_ui.cli.trace import printable, show_trace
from react_ui.config import Config
from react_ui.errors import InputError, ModelError
from react_ui.files import attach, preview
from react_ui.run import Run
from react_ui.settings import Settings, check_question, make_settings

_PAGE_ONLY = ("host", "port", "auth", "shop", "other_model")
_DEPLOYED = ("model", "tools")
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    _write_any_character()
    options = _parser().parse_args(arguments)
    try:
        status: int = options.command(options) or 0
    except (InputError, ModelError, OSError) as error:
        print(f"react-ui: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _write_any_character() -> None:
    """Windows gives a redirected stream its old code page, which lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="react-ui", description="Watch a model think, use tools and answer. Serves the page."
    )
    parser.set_defaults(command=_serve)
    _add_fields(parser, Config)
    commands = parser.add_subparsers(title="other commands", metavar="COMMAND")

    def command(name: str, function: Any, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(command=function)
        return sub

    ask = command("ask", _ask, "Answer one question, with the trace on stderr.")
    ask.add_argument("question")
    ask.add_argument("--file", action="append", default=[], help="Attach a table or a document.")
    ask.add_argument("--json", action="store_true", help="Print the whole run.")

    score = command("eval", _eval, "Score a set of questions.")
    score.add_argument("questions", type=Path, metavar="FILE.jsonl")
    score.add_argument("--results", type=Path, help="Where results go, and resume from.")
    score.add_argument("--limit", type=_count, help="Only the first so many questions.")
    score.add_argument("--at-once", type=_count, help="How many questions to run together.")

    for sub in (ask, score):
        _add_fields(sub, Config, skip=_PAGE_ONLY)
        _add_fields(sub, Settings, skip=("tools",))
        sub.add_argument("--no-tools", action="store_true", help="The model answers on its own.")
        sub.add_argument(
            "--allow",
            action="append",
            default=[],
            metavar="TOOL",
            help="Let this tool change things without asking.",
        )

    export = command("export", _export, "Turn a saved run into one offline HTML file.")
    export.add_argument("run", type=Path, metavar="run.json")
    export.add_argument("html", type=Path, metavar="out.html")
    export.add_argument("--prompts", action="store_true", help="Include what the model saw.")

    tour = command("export-tour", _export_tour, "Write the guided tour as one offline HTML file.")
    tour.add_argument("html", type=Path, metavar="out.html")

    record = command("record-tour", _record_tour, "Record the guided tour again.")
    record.add_argument("--only", action="append", help="A lesson's name.")
    record.add_argument("--folder", type=Path, help="Where to write, if not into the package.")
    _add_fields(record, Config, skip=_PAGE_ONLY)

    deploy = command("deploy", _deploy, "Create or update a Hugging Face Space.")
    deploy.add_argument("space", metavar="OWNER/NAME")
    deploy.add_argument("--dry-run", action="store_true", help="Only list what would be sent.")
    deploy.add_argument("--hardware", help="Such as t4-small. A new Space gets ZeroGPU.")
    deploy.add_argument("--private", action="store_true", help="Create it as private.")
    deploy.add_argument(
        "--include", action="append", default=[], help="A file or folder that the tools need."
    )
    _add_fields(
        deploy, Config, skip=[name for name in Config.model_fields if name not in _DEPLOYED]
    )
    return parser


def _add_fields(
    parser: argparse.ArgumentParser, model: type[BaseModel], skip: Sequence[str] = ()
) -> None:
    """Flags arrive as text and only when given, so the model alone converts and checks them."""
    for name, field in model.model_fields.items():
        options: dict[str, Any] = {}
        if field.annotation is bool:
            options["action"] = argparse.BooleanOptionalAction
        elif field.default == ():
            options["action"] = "append"
        elif get_origin(field.annotation) is Literal:
            options["choices"] = get_args(field.annotation)
        default = "" if field.default in (None, (), "") else f" Default: {field.default}."
        if name not in skip:
            flag, text = f"--{name.replace('_', '-')}", f"{field.description}{default}"
            parser.add_argument(flag, default=argparse.SUPPRESS, help=text, **options)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _given(options: argparse.Namespace, model: type[BaseModel]) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in model.model_fields}


def _config(options: argparse.Namespace) -> Config:
    return Config.from_environment(**_given(options, Config))


def _agent(options: argparse.Namespace) -> tuple[Agent, dict[str, Any]]:
    """Checks all that it can before the slow load of the model."""
    config = _config(options)
    tools = tools_for(config)
    ticked = () if options.no_tools else tools_on_at_start(config, tools)
    given = make_settings(**_given(options, Settings) | {"tools": ticked}).model_dump(
        exclude_unset=True
    )
    agent = Agent(model_for(config, _show_progress), tools)
    agent.warm(**given)
    return agent, given


def _show_progress(text: str, fraction: float | None) -> None:
    if sys.stderr.isatty():
        share = "" if fraction is None else f" ({fraction:.0%})"
        line = "" if fraction == 1 else text + share
        print(f"\033[K{line}", end="\r", file=sys.stderr, flush=True)


def _serve(options: argparse.Namespace) -> None:
    from react_ui.ui import serve

    serve(_config(options))


def _ask(options: argparse.Namespace) -> int:
    check_question(options.question)
    files = [attach(path) for path in options.file]
    for file in files:
        for note in preview(file).notes:
            print(printable(f"{file.name}: {note}"), file=sys.stderr)
    agent, settings = _agent(options)
    _show_progress("", 1)
    events = agent.stream(options.question, files=files, **settings)
    run = show_trace(to_the_end(agent, events, partial(ask_on_terminal, options.allow)), sys.stderr)
    if options.json:  # PowerShell reads a program's output in a code page, so only ASCII is safe
        saved = json.loads(run.to_json())
        print(json.dumps(saved, indent=1, ensure_ascii=sys.platform == "win32"))
    elif run.answer:
        print(printable(run.answer))
    return {"failed": 1, "stopped": _INTERRUPTED}.get(run.outcome or "", 0)


def _eval(options: argparse.Namespace) -> None:
    from react_ui.cli.evaluation.cases import read_cases
    from react_ui.cli.evaluation.report import report
    from react_ui.cli.evaluation.results import attempt, evaluate, setup_of

    cases = read_cases(options.questions.resolve())[: options.limit]
    log = options.results or Path(f"{options.questions.stem}.results.jsonl")
    config, (agent, settings) = _config(options), _agent(options)
    tools = [(tool.name, tool.description, tool.schema) for tool in agent.tools.values()]
    setup = setup_of((agent.model.name, config, settings, tools, options.allow), config.tools)
    at_once = options.at_once or agent.model.replies_at_once
    solve = partial(attempt, agent, allowed=options.allow, **settings)
    print(report(evaluate(cases, solve, setup, log, at_once, make_settings(**settings).today())))
    if at_once > 1:
        print(f"Up to {at_once} questions ran at once. For one alone, use --at-once 1.")
    print(f"Results: {log}")


def _export(options: argparse.Namespace) -> None:
    from react_ui.explain.export import export_html

    html = export_html(Run.load(options.run), prompts=options.prompts)
    if options.html.exists() and options.html.samefile(options.run):
        raise InputError(
            "That would overwrite the saved run. Name another file for the HTML.", "name_taken"
        )
    options.html.write_text(html, encoding="utf-8")


def _export_tour(options: argparse.Namespace) -> None:
    from react_ui.tour.export import tour_html

    options.html.write_text(tour_html(), encoding="utf-8")


def _record_tour(options: argparse.Namespace) -> int:
    from react_ui.tour import RECORDINGS
    from react_ui.tour.record import record

    model = model_for(_config(options), _show_progress)
    written = record(model, options.folder or RECORDINGS, options.only)
    for name, path in written.items():
        print(f"{name}: {path or 'no try showed the lesson, so nothing changed'}")
    return 0 if all(written.values()) else 1


def _deploy(options: argparse.Namespace) -> None:
    from react_ui.cli.deploy import deploy

    config = _config(options)
    unsent = sorted(config.model_fields_set - set(_DEPLOYED))
    variables = ", ".join(f"REACT_UI_{name.upper()}" for name in unsent)
    advice = f"Only the model and the tools are deployed. Set {variables} in the Space's settings."
    if _given(options, Config).keys() & unsent:  # such as a login, without which it would be open
        raise InputError(advice)
    print(
        deploy(
            options.space,
            dry_run=options.dry_run,
            hardware=options.hardware,
            private=options.private,
            model=config.model,
            tools=config.tools,
            include=options.include,
        )
    )
    if unsent:
        print(advice)
