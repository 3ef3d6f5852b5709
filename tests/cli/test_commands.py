import io
import json
import os
import subprocess
import sys

import pytest

from react_ui import Run, ScriptedModel
from react_ui.cli.command import main

SUM = ["Thought: Add.\nAction: calculator\nAction Input: 2 + 3", "Final Answer: It is 5."]


@pytest.fixture
def script(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def script(*turns):
        model = ScriptedModel(turns)
        monkeypatch.setattr("react_ui.agent.startup.load_model", lambda *_, **options: model)
        return model

    return script


def test_ask_prints_the_answer_and_streams_the_trace(script, capsys):
    model = script(*SUM)
    assert main(["ask", "2 + 3?"]) == 0
    assert capsys.readouterr() == (
        "It is 5.\n",
        "Thought: Add.\nAction: calculator(2 + 3)\nObservation: 5\n",
    )
    assert "web_search" not in model.prompts[0]


def test_json_is_a_saved_run_that_exports(script, capsys, tmp_path):
    script(*SUM)
    main(["ask", "2 + 3?", "--json", "--temperature", "0.5", "--no-constrain", "--web"])
    (tmp_path / "run.json").write_text(capsys.readouterr().out)
    run = Run.load("run.json")
    assert (run.settings.temperature, run.settings.constrain) == (0.5, False)
    assert "web_search" in run.tools
    assert main(["export", "run.json", "out.html"]) == 0
    assert "It is 5." in (tmp_path / "out.html").read_text()
    assert main(["export", "run.json", "run.json"]) == 1 and Run.load("run.json") == run


def test_files_and_plug_ins(script, capsys, tmp_path):
    (tmp_path / "t.csv").write_text("n\n4\n5\n")
    (tmp_path / "mine.py").write_text(
        'def shout(text: str) -> str:\n    """Shouts."""\n    return text.upper()\n'
    )
    script(
        'Action: query_table("SELECT sum(n) FROM t")',
        'Action: shout("hi")',
        "Final Answer: \x1b[2J9",
    )
    main(["ask", "Go", "--file", "t.csv", "--tools", "mine.py"])
    out, trace = capsys.readouterr()
    assert "Observation: 9" in trace and "Observation: HI" in trace and out == "[2J9\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "Hi", "--temperature", "hot"], "temperature"),
        (["ask", "Hi", "--file", "missing.csv"], "missing.csv"),
        (["ask", ""], "question"),
        (["ask", "Hi"], "no turns left"),
        (["export", "missing.json", "out.html"], "missing.json"),
        (["--port", "0"], "port: Input should be"),
    ],
)
def test_faults_name_their_cause(script, capsys, arguments, cause):
    script()
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err


def test_eval_scores_and_resumes(script, capsys, tmp_path):
    cases = [{"question": "2 + 3?", "answer": 5}, {"question": "Hi", "answer": "hello"}]
    (tmp_path / "set.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, cases)))
    script(*SUM)
    assert main(["eval", "set.jsonl"]) == 1
    with (tmp_path / "set.results.jsonl").open("a") as results:
        results.write('{"reply":"cut sh')
    model = script("Thought: Hmm.", "Final Answer: Othello")
    assert main(["eval", "set.jsonl"]) == 0
    out = capsys.readouterr().out
    assert "1/2 = 50% (95% interval 9% to 91%)" in out and "Malformed steps: 1" in out
    assert len(model.prompts) == 2
    script("5", "Hello.")
    main(["eval", "set.jsonl", "--no-tools"])
    assert "2/2" in capsys.readouterr().out


def test_eval_names_a_bad_line_and_keeps_other_files(script, capsys, tmp_path):
    script()
    good = '{"question": "a", "answer": 1}'
    (tmp_path / "set.jsonl").write_text(good + '\n{"question": "b"}')
    assert (
        main(["eval", "set.jsonl"]) == 1
        and "line 2: Value error, give an answer" in capsys.readouterr().err
    )
    (tmp_path / "set.jsonl").write_text(good)
    assert main(["eval", "set.jsonl", "--results", "set.jsonl"]) == 1
    assert (tmp_path / "set.jsonl").read_text() == good


def test_eval_offers_a_cases_own_tools_and_never_reuses_a_stale_result(script, capsys, tmp_path):
    plug_in, table = tmp_path / "shop.py", tmp_path / "t.csv"
    plug_in.write_text('def stock(item: str) -> int:\n    """Counts."""\n    return 7\n')
    table.write_text("n\n4\n")
    parameters = {"type": "dict", "properties": {"km": {"type": "float"}}, "required": ["km"]}
    cases = [
        {"question": "Stock?", "answer": 7, "tools": "shop.py", "calls": 1},
        {"question": "Sum?", "answer": 4, "files": ["t.csv"]},
        {
            "question": "Go",
            "functions": [{"name": "car.go", "parameters": parameters}],
            "call": {"car.go": {"km": [2.5]}},
        },
    ]
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, cases)))

    def asked(*turns, flags=()):
        model = script(*turns)
        assert main(["eval", "set.jsonl", *flags]) == 0
        assert "3/3" in capsys.readouterr().out and len(model.prompts) == len(turns)
        return model.prompts

    turns = ["Final Answer: 7, in aisle 2", "Final Answer: 4", "Action: car_go(km=2.5)"]
    first, _, last = asked(*turns)
    assert (
        "stock(item: str)" in first and "calculator(" in first and "code_interpreter" not in first
    )
    assert "km: float" in last
    asked()
    table.write_text("n\n1\n3\n")
    asked(turns[1])
    plug_in.write_text(plug_in.read_text().replace("Counts", "Counts an item"))
    asked(turns[0])
    asked(*turns, flags=["--instructions", "Be brief."])


def test_ask_says_when_an_answer_is_doubtful(script, capsys):
    script('Action: calculator("1 / 0")', "Final Answer: 7")
    main(["ask", "1 / 0?"])
    assert capsys.readouterr().err.endswith("nothing in this answer came from a tool.\n")


REFUND = ["Action: refund(order=7)", "Action: refund(order=8)", "Final Answer: Done."]


@pytest.fixture
def refunded(tmp_path):
    (tmp_path / "shop.py").write_text(
        "from react_ui import changes_things\n"
        "@changes_things\n"
        "def refund(order: int) -> None:\n"
        "    with open('refunded', 'a') as file: file.write(str(order))\n"
    )
    (tmp_path / "refunded").touch()
    return (tmp_path / "refunded").read_text


@pytest.mark.parametrize(("typed", "orders"), [("y\nn\n", "7"), ("\n Yes\n", "8"), ("", "")])
def test_ask_prompts_for_each_action(script, refunded, capsys, monkeypatch, typed, orders):
    script(*REFUND)
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["ask", "Refund", "--tools", "shop.py"]) == 0
    out, trace = capsys.readouterr()
    assert (out, refunded()) == ("Done.\n", orders)
    assert trace.count("Allow it?") == 2 and "{'order': 8}" in trace


def test_with_no_terminal_ask_denies_unless_a_flag_allows(script, refunded, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\ny\n"))
    script(*REFUND)
    assert main(["ask", "Refund", "--tools", "shop.py", "--allow", "other"]) == 0
    assert "--allow refund" in capsys.readouterr().err and refunded() == ""
    script(*REFUND)
    assert main(["ask", "Refund", "--tools", "shop.py", "--allow", "refund"]) == 0
    assert refunded() == "78"


def test_eval_never_acts_unasked(script, refunded, capsys, tmp_path):
    case = {"question": "Refund", "answer": "done", "tools": "shop.py"}
    (tmp_path / "set.jsonl").write_text(json.dumps(case))
    script(*REFUND)
    assert main(["eval", "set.jsonl"]) == 0
    assert "Denied actions: 2" in capsys.readouterr().out and refunded() == ""
    script(*REFUND)
    assert main(["eval", "set.jsonl", "--allow", "refund"]) == 0
    assert "Denied" not in capsys.readouterr().out and refunded() == "78"


def test_redirected_output_is_utf8_under_a_windows_code_page():
    code = (
        "from react_ui import ScriptedModel; from react_ui.cli import command\n"
        "command.model_for = lambda *_: ScriptedModel(['Final Answer: é 北'])\n"
        "command.main(['ask', 'Hi']); command.main(['ask', 'Hi', '--json'])"
    )
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=variables).decode()
    answer, _, saved = printed.partition("\n")
    assert answer == Run.from_json(saved).answer == "é 北"


def test_importing_loads_neither_torch_nor_gradio():
    code = "import sys, react_ui.cli.command; print({'torch', 'gradio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
