import contextlib
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui.tools.maths.arithmetic import FUNCTIONS
from react_ui.tools.maths.calculator import calculator
from react_ui.tools.tool import ToolContext, ToolError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def calculate(expression):
    return calculator.call({"expression": expression}, ToolContext())


RESULTS = {
    "0.1 + 0.2": "0.3",
    "12.0": "12",
    "(12 + 8) * 5 / 2": "50",
    "10 / 3": "3.33333333333333",
    "1 / 3 * 3": "1",
    "1e-7": "0.0000001",
    "1e21": "1" + "0" * 21,
    "1e-05 * 2": "0.00002",
    "10**20 + 0.5": "100000000000000000000.5",
    "2^100": str(2**100),
    "10^5000 + 1": "1" + "0" * 4999 + "1",
    "sqrt(10^40)": "1" + "0" * 20,
    "exp(100)": "2.68811714181614e+43",
    "(1 + 1/10^12)^(10^12)": "2.71828182845769",
    "-2^2": "-4",
    "2^-1": "0.5",
    "2^3^2": "512",
    "(-8)^(1/3)": "-2",
    "7 // 2": "3",
    "0.3 // 0.1": "3",
    "sqrt(2)^2 - 2": "0",
    "floor(log(1000, 10))": "3",
    "sin(pi)": "0",
    "sin(30°)": "0.5",
    "math.sqrt(144)": "12",
    "SQRT(16) + √9": "7",
    "round(2.675, 2)": "2.68",
    "round(-2.5)": "-3",
    "round(1,250.567, -1)": "1250",
    "sum([1, 2, 3]) + max(4, 5) - min([1, 2]) + abs(-1)": "11",
    "sum(range(1, 101))": "5050",
    "sum((100,200,300))": "600",
    "max($1,200,$300)": "1200",
    "dist((0, 0), (3, 4))": "5",
    "comb(52, 5)": "2598960",
    "pow(2, 10**18, 7)": str(pow(2, 10**18, 7)),
    "modf(1.5)": "0.5, 1",
    "isclose(1, 1)": "True",
    "3 × 4 ÷ 2 − 1": "5",
    "3 x 4": "12",
    "3x4": "12",
    "2(3+4)": "14",
    "(1+1)(2+2)": "8",
    "2pi / pi": "2",
    "5!": "120",
    "3² + 10⁻¹": "9.1",
    "2 + 2 =": "4",
    "2 + 2 = ?": "4",
    "2 + 2 = 5 cups.": "4",
    "（１＋２）＊３": "9",
    "$1,250.50 * 2": "2501",
    "-$5 + €1,000,000": "999995",
    "sqrt(1,024)": "32",
    "log10(1,000)": "3",
    "max(1,250)": "250",
    "max(1,250, 300)": "1250",
    "max(1,000,2,000)": "2000",
    "max(1,2,3)": "3",
    "sum([100,200,300])": "600",
    "pow(2,100)": str(2**100),
    "10 % 3": "1",
    "10%3": "1",
    "10 % -3": "-2",
    "10 mod (1 + 2)": "1",
    "15%": "0.15",
    "15% * 80": "12",
    "15% of 80": "12",
    "15 % of $80": "12",
    "15% x 80": "12",
    "80 + 15%": "92",
    "80 - 25%": "60",
    "80 * (1 + 15%)": "92",
    "80 + 15% * 80": "92",
    "20%-5%": "0.15",
}

REFUSALS = {
    "": "incomplete",
    "2 +": "incomplete",
    "(2 + 3": "closing )",
    "1,5": "point",
    "1.234,5": "point",
    "1 000 + 5": "start with 0",
    "1 1/2": "operator is missing",
    "1.2.3": "operator is missing",
    "max(1,250,3,400)": "ambiguous",
    "log(1,250)": "ambiguous",
    "15% 80": "percentage",
    "10%-3": "percentage",
    "100 + 10% + 10%": "percentage is of",
    "6/2(1+2)": "divided by",
    "5!!": "!!",
    "0x10": "start with 0",
    "2024-03-01": "dates",
    "2 + 2 = 5 - 1": "no =",
    "3x + 2": "solve for x",
    "2x + 1 = 7": "solve for x",
    "3 + 6 + x": "solve for x",
    "3 apples": "'apples'",
    "1½": "'½'",
    "(1,5) * 2": "point",
    "15%(80)": "percentage",
    "5$3": "operator is missing",
    "__import__('os')": "Cannot read",
    "1/0": "zero",
    "tan(pi/2)": "zero",
    "sqrt(-1)": "negative",
    "(-8)^0.25": "real numbers",
    "log(0)": "not defined",
    "2.5!": "whole numbers",
    "sqrt(1, 2)": "wrong number",
    "[1, 2] * 10**9": "list",
    "inf - inf": "finite",
    "exp(50) % 7": "last digits",
    "9**9**9": "too big",
    "9.5**9**9": "too big",
    "0.5**9**9": "close to zero",
    "1e999999999": "too big",
    "10^9000 * 10^9000": "too big",
    "factorial(10**9)": "too big",
    "factorial(10**5000)": "too big",
    "((9!)!)!": "too big",
    "comb(10**9, 10**8)": "too big",
    "perm(10**9, 10**8)": "too big",
    "prod(range(1, 100000))": "too big",
    "lcm(range(1, 100000))": "too big",
    "round(1, 10**9)": "too big",
    "pow(3, 10**9000, 10**9000 + 1)": "300 digits",
    "sum(range(10**12))": "at most",
    "+".join(["len(range(99999))"] * 9): "too many",
    "(" * 1000 + "1" + ")" * 1000: "nested",
    "-" * 1000 + "1": "nested",
    "1+" * 5000 + "1": "too long",
}


@pytest.mark.parametrize("expression", RESULTS)
def test_result(expression):
    assert calculate(expression) == RESULTS[expression]


@pytest.mark.parametrize("expression", REFUSALS, ids=lambda text: text[:30])
def test_refusal_names_the_cause(expression):
    with pytest.raises(ToolError) as refusal:
        calculate(expression)
    assert REFUSALS[expression] in str(refusal.value)


@pytest.mark.parametrize("name", [name for name in dir(math) if name[0] != "_"])
def test_all_of_math_agrees_with_python(name):
    function = getattr(math, name)
    if not callable(function):
        assert calculate(f"isfinite({name})") == str(math.isfinite(function))
        return
    for arguments in [(0.5,), (5,), (5, 2), ([1, 2],), ([1, 2], [3, 4]), (1, 2, 3)]:
        with contextlib.suppress(TypeError, ValueError):
            expected = function(*arguments)
            break
    result = calculate(f"{name}({', '.join(map(str, arguments))})")
    if isinstance(expected, bool):
        assert result == str(expected)
    else:
        wanted = list(expected) if isinstance(expected, tuple) else [expected]
        assert [float(each) for each in result.split(",")] == pytest.approx(wanted)


def joined(parts):
    (left, a), sign, (right, b) = parts
    if sign == "÷" and not b:
        return left, a
    value = a / b if sign == "÷" else {"+": a + b, "−": a - b, "×": a * b}[sign]
    return f"({left} {sign} {right})", value


amounts = st.integers(0, 10**9).map(lambda n: (f"${n // 100:,}.{n % 100:02}", Fraction(n, 100)))
sums = st.recursive(amounts, lambda s: st.tuples(s, st.sampled_from("+−×÷"), s).map(joined))


@seeded
@given(sums)
def test_arithmetic_is_exact_to_the_digits_shown(pair):
    expression, value = pair
    assert abs(Fraction(calculate(expression)) - value) <= abs(value) / 10**14


pieces = [*"0123456789+-*/^%!()[],. xe°²√", "pi", "inf", "nan", "1e400", "of", "mod", "[1, 2]"]
soup = st.lists(st.sampled_from(pieces) | st.sampled_from([f"{name}(" for name in FUNCTIONS]))


@seeded
@given(soup.map("".join) | st.text())
def test_any_text_gives_a_result_or_advice(text):
    try:
        assert calculate(text)
    except ToolError as error:
        assert str(error)
