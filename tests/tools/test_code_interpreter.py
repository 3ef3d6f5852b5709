import ast
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui import Agent, Run, ScriptedModel
from react_ui.tools.python import code_interpreter as interpreter
from react_ui.tools.python import sandbox
from react_ui.tools.python.code_interpreter import code_interpreter
from react_ui.tools.python.sandbox_lib import _gaps
from react_ui.tools.python.snippet import prepare
from react_ui.tools.tool import ToolContext


def turns(*codes):
    calls = [f"Action: code_interpreter\nAction Input:\n```python\n{code}\n```" for code in codes]
    return ScriptedModel([*calls, *["Final Answer: Done."] * 2])


def ask(*codes, **options):
    return Agent(turns(*codes)).run("Go on.", **options)


def results(run):
    return [step.observation for step in run.steps if step.tool]


def workers():
    found = []
    for child in psutil.Process().children():
        try:
            if "monty" in child.name() and child.status() != psutil.STATUS_ZOMBIE:
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def busy_worker():
    for _ in range(1000):
        for worker in workers():
            if worker.cpu_times().user > 0.05:
                return worker
        threading.Event().wait(0.01)
    raise AssertionError("no worker started")


OUTPUTS = {
    "sum(range(1, 101))": "5050",
    "print('a')\n1 + 1": "a\n2",
    "x = 5\ny = x * 2": "y = 10",
    "a, b = 1, None": "a = 1\nb = None",
    "total = 0\nfor n in range(4):\n    total += n": "total = 6",
    "xs = [2, 1]\nxs.sort()": "xs = [1, 2]",
    "n = 5\ndef f(n):\n    pass\nf(n)": "The code ran but printed nothing. Use print().",
    "x = 2\nreturn x * 3": "6",
    "```python\nprint(1)\n```": "1",
    "    x = 1\n    print(x)": "1",
    "'中文' + str(sum(n for n in [1]))": "中文1",
    "math.sqrt(16), statistics.median([1, 3]), json.dumps([1]), sqrt(4)": "(4.0, 2.0, '[1]', 2.0)",
    "(datetime(2024, 3, 1) - datetime.strptime('2024-01-01', '%Y-%m-%d')).days": "60",
    "d = {1: 2, 3: 4}\ndel d[1]\nd": "{3: 4}",
    "next(n for n in itertools.count() if n * n > 50)": "8",
    "any(1 / n for n in range(1, -1, -1))": "True",
    "def f(n): return n and 1 + sum(f(k) for k in range(n - 1, n))\nf(200)": "200",
    "def f(k): return sum(n * k for n in range(3) if n if k)\nf(2)": "6",
    "next(a + b for a, b in [(1, 2)])": "3",
    "f'{sum(n for n in [1, 2])} {datetime.date(2024, 1, 1)}'": "3 2024-01-01",
    "2^3": "1\n(In Python ^ is XOR. For a power, use **.)",
}


@pytest.mark.parametrize("code", OUTPUTS)
def test_output(use, code):
    assert use(code_interpreter, code=code).text == OUTPUTS[code]


@pytest.mark.parametrize(
    "code",
    [
        "import datetime as d\nprint((d.date(2024, 2, 28) + d.timedelta(2)).strftime('%A %d %B'))",
        "import random, re\nrandom.seed(1)\nprint(random.randint(1, 99), re.findall('a.', 'abac'))",
        "print(f'{1234.5:,.2f} {0.256:.1%}', sorted(['b', 'A'], key=str.lower))",
        "numbers = (n * n for n in range(5))\nprint(next(numbers), next(numbers), list(numbers))",
        "d = {'a': 1, 'b': 3}\nprint(max(d, key=d.get), sorted(d, key=d.__getitem__))",
        "from collections import Counter\nc = Counter('abb')\nprint(f'{max(c, key=c.get)}')",
        "xs = []\nadd = xs.append\nadd(1)\nprint(xs, max('abb', key='abb'.count))",
        "print(set.union(*[{1}, {2}]), list(map('{:.1f}'.format, [1])))",
        "str, dict = 'a', {1: 2}\nprint(str.upper(), max(dict, key=dict.get))",
        "from collections import namedtuple\nprint(namedtuple('Row', 'count')(3).count)",
        "class A:\n    count = 2\na = A()\na.items = [1]\na.count += 1\nprint(a.count, a.items)",
        "def f(x):\n    print(x)\n    return x\nprint(any(f(x) for x in [0, 1, 2]),"
        " all(f(a + b) for a, _ in [(0, 0), (5, 5)] for b in [1, 0, 2]))",
        "it = iter([1, 2, 3])\nprint(next(x for x in it if x > 1), list(it))",
        "print(next((x for x in []), 7))",
        "def deep(n): return n == 0 or any(deep(k) for k in [n - 1])\nprint(deep(200))",
        r"import re; print(re.sub(r'(\w) (\w)', r'\2_\1\n\\1', 'a b'), re.findall(r'\w$', 'a\n'))",
        r"import re; print(re.compile('(a)').sub(r'\1x', 'a'), re.findall(r'\d\$', '1$'))",
        "import string\nprint(string.printable.encode(), string.capwords('a b'))",
        "import calendar as c\nprint(c.monthrange(2024, 2)[1], c.monthrange(2023, 12)[1],"
        " c.isleap(1900), c.day_name[c.weekday(1969, 7, 20)], c.month_abbr[9])",
        "import operator\nprint(max(['ab', 'ba'], key=operator.itemgetter(1)))",
        "import csv, io\nprint(list(csv.DictReader(io.StringIO('a,b\\n1,2'))))\n"
        "out = io.StringIO()\ncsv.writer(out).writerow([1, 'a,b'])\nprint(repr(out.getvalue()))",
    ],
)
def test_agrees_with_python(use, capsys, code):
    state = random.getstate()
    exec(code, {})
    random.setstate(state)
    assert use(code_interpreter, code=code).text == capsys.readouterr().out.strip()


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("from fractions import Fraction", "No module named 'fractions'"),
        ("import heapq", "No module named 'heapq'"),
        ("class Stack:\n    def __len__(self): return 0\nprint(bool(Stack()))", "ordinary name"),
        ("print(hasattr([], '__iter__'))", "Use isinstance"),
        ("xs = []\nxs.extend(x for x in [1, 1] if x not in xs)", "Use a for loop"),
        ("datetime.strptime('1/2/24', '%m/%d/%Y')", "does not match"),
        ("import io\nio.StringIO('abc').write('x')", "subset"),
        ("date(2024, 1, 1).isocalendar()", "subset"),
        ("# a note\n\nx = [\n  1,\n]; y = 2\nx.split()", "'split'\nLine 6: x.split()"),
    ],
)
def test_what_would_differ_from_python_is_an_error(use, code, advice):
    result = use(code_interpreter, code=code)
    assert result.failed and advice in result.text


def test_an_error_is_its_message_and_line(use):
    result = use(code_interpreter, code="def f(x):\n    return 1 / x\nprint('a')\nf(0)")
    assert result.failed
    assert result.text == (
        "Error: ZeroDivisionError: division by zero\nLine 2: return 1 / x\nPrinted before that:\na"
    )


def test_a_missing_module_lists_modules_that_exist(use):
    assert sandbox.MODULES in use(code_interpreter, code="import numpy").text
    assert use(code_interpreter, code=f"import {sandbox.MODULES}\n1").text == "1"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "endless loop"),
        ("try:\n    while True: pass\nexcept BaseException:\n    pass", "endless loop"),
        ("while True: time.sleep(9)", "endless loop"),
        ("while True: print('x' * 1000)", "printed too much"),
        ("[0] * 10**10", "MB"),
        ("9**9**9", "MB"),
        ("def f(): f()\nf()", "RecursionError"),
        ("#" * 30_000, "too long"),
    ],
    ids=lambda text: text[:25],
)
def test_limits_end_the_call_and_keep_the_variables(monkeypatch, code, cause):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.5)
    first = ask("import time\nx = 1")
    context = ToolContext(steps=first.steps)
    try:
        failure = code_interpreter.call({"code": code}, context)
    except interpreter.ToolError as error:
        assert cause in str(error)
    else:
        assert failure.failed and cause in failure.text
        assert failure.memory is first.steps[0].memory.value


def test_long_output_keeps_both_ends(use):
    text = use(code_interpreter, code="for n in range(29999): print(n)").text
    assert text.startswith("0\n1\n") and text.endswith("29998") and "cut" in text
    assert len(use(code_interpreter, code="'a' * 10**7").text) < 100_100


def test_the_host_is_out_of_reach(use, tmp_path, monkeypatch):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    monkeypatch.setenv("TEST_SECRET", "hidden")
    for code in [
        f"open({str(secret)!r}).read()",
        f"open({str(secret)!r}, 'w').write('changed')",
        f"import os\nos.listdir({str(tmp_path)!r})",
        "import os\nos.getenv('TEST_SECRET')",
        "import socket",
    ]:
        result = use(code_interpreter, code=code)
        assert result.failed and "hidden" not in result.text
    assert secret.read_text() == "hidden"


def test_variables_last_through_a_conversation_and_reach_no_other():
    first = ask("from string import capwords\nxs = [1, 2, 3]", "def square(x): return x * x")
    second = ask("[square(x) for x in xs], capwords('a')", history=[first])
    assert results(second) == ["([1, 4, 9], 'A')"]
    assert "NameError" in results(ask("xs"))[0]


def test_a_failed_call_changes_nothing():
    assert results(ask("x = 1", "x += 1\n1 / 0", "print(x)"))[-1] == "1"


def test_a_fork_sees_only_the_steps_it_kept():
    run = ask("x = 1", "x = 2\ny = 3")
    fork = run.with_action(1, "code_interpreter", {"code": "print(x)"})
    *_, last = Agent(turns("print(y)")).resume(fork)
    assert results(last.run)[1] == "1" and "NameError" in results(last.run)[2]


def test_a_loaded_run_has_its_variables_rebuilt():
    loaded = Run.from_json(ask("x = 1", "x = 9\n1 / 0", "x += 1").to_json())
    assert results(ask("print(x)", history=[loaded])) == ["2"]


def test_rebuilding_says_when_values_differ():
    loaded = Run.from_json(ask("x = random.random()").to_json())
    assert "other results than before" in results(ask("print(x)", history=[loaded]))[0]


def test_a_loaded_endless_loop_does_not_block_the_conversation(monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.5)
    run = ask("x = 1")
    step = run.steps[0].but(state=run.steps[0].state.but(arguments={"code": "while True: pass"}))
    loaded = Run.from_json(run.but(steps=(step, *run.steps[1:])).to_json())
    later = results(ask("y = 2", "print(y)", history=[loaded]))
    assert later == ["y = 2\n(Earlier variables could not be restored.)", "2"]


def test_variables_too_big_to_keep_are_made_again_the_same():
    run = ask("xs = [random.random() for _ in range(300_000)]\nsum(xs)", "print(sum(xs))")
    assert results(run)[0] == results(run)[1]
    assert run.steps[0].memory.value.dump is None


def test_an_attached_table_is_read_clean_and_cannot_be_changed(tmp_path):
    path = tmp_path / "My Sales.csv"
    path.write_bytes("city;price\nKöln;1,5\nBonn;2,25\n".encode("cp1252"))
    run = ask(
        "with open('My Sales.csv', newline='', encoding='utf-8') as f:\n"
        "    rows = list(csv.DictReader(f))\n"
        "rows[0]['city'], sum(float(row['price']) for row in rows)",
        "sum(1 for line in open('My Sales.csv')), any('Bonn' in x for x in open('My Sales.csv'))",
        "open('My Sales.csv', 'w')",
        "open('other.csv')",
        files=[path],
    )
    read, lines, written, missing = results(run)
    assert read == "('Köln', 3.75)" and lines == "(3, True)"
    assert "PermissionError" in written and "My Sales.csv" in missing
    assert "My Sales.csv" not in results(ask("open('other.csv')"))[0]


def test_stop_kills_the_worker():
    context = ToolContext()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(code_interpreter.call, {"code": "while True: pass"}, context)
        busy_worker()
        context.cancelled.set()
        assert call.result().text == "Error: The code was stopped."
    assert not workers()


def test_a_killed_worker_costs_that_call_alone(use):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(use, code_interpreter, code="while True: pass")
        busy_worker().kill()
        assert "crashed" in call.result().text
    assert use(code_interpreter, code="1 + 1").text == "2"


def test_thirty_visitors_at_once():
    with ThreadPoolExecutor(30) as pool:
        runs = pool.map(lambda n: ask(f"mine = {n}", "print(mine)"), range(30))
        assert [results(run)[1] for run in runs] == [str(n) for n in range(30)]


expressions = st.recursive(
    st.sampled_from(["1", "len('é中')", "len(str.upper('a'))"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "({} + {})",
                "all(a + {} for a, b in [(0, {})] for c in 'ab')",
                "max([{}], key={{1: {}}}.get)",
                "sum({} for n in range(min(3, {})) if n)",
                "next(({} for _ in [\n{}]))",
            ]
        ),
        inner,
        inner,
    ),
)


@settings(derandomize=True, deadline=None, database=None)
@given(expressions, st.sampled_from(["{}", "x = 'ü'; {}  # note", "({})", "{},"]))
def test_rewriting_keeps_the_meaning(expression, form):
    code = form.format(expression)
    snippet, names = prepare(code), {"_gaps": _gaps}
    exec(snippet.code, names)
    assert names["_"] == eval(ast.unparse(ast.parse(code).body[-1]))
