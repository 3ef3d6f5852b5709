import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from react_ui.tools.maths.check_sums import check_sums
from react_ui.tools.maths.latex import plain_maths, settled
from react_ui.tools.maths.sums import sums_in
from react_ui.tools.tool import ToolContext, ToolError

RIGHT, WRONG = "These sums are right:", "Some sums were wrong. Put right, they are:"


def check(thought):
    return check_sums.call({}, ToolContext(thought=thought)).split("\n")


@pytest.mark.parametrize(
    ("working", "lines"),
    [
        ("So 16 inches - 11 inches = 5 inches are left.", ["16 - 11 = 5"]),
        (
            "He has 6 fewer, so he has 17 - 6 = 11 pears and 4 x 2 = 8 figs.",
            ["17 - 6 = 11", "4 x 2 = 8"],
        ),
        ("- Pens: 8 t-shirts * $1,200.50/t-shirt = $9,604", ["8 * 1,200.50 = 9604"]),
        ("2. 17 (on Monday) + 15 (5-year-olds) + 1 (T-Rex) = 33", ["17 + 15 + 1 = 33"]),
        ("Total = Pears + Figs\nTotal = 20 + 17\nAdd them:\nTotal = 37", ["20 + 17 = 37"]),
        ("Total = 20 + 17\nSo she has 37 pears.", ["20 + 17 = 37"]),
        ("Cost = 2 * 76\n= 152 sheets", ["2 * 76 = 152"]),
        ("It is 180 - (30/100 * 180) = 180 - 54 = 126.", ["180 - (30 / 100 * 180) = 126"]),
        ("1/2 of the rest = (1/2) * 48 = 24", ["(1 / 2) * 48 = 24"]),
        ("15% of $80 = $12, and 12 / 48 = 25%", ["15% of 80 = 12", "12 / 48 = 25%"]),
        ("Take 10 from 13: 13 - 10 = 3.", ["13 - 10 = 3"]),
        ("4 - 9 = -5 degrees", ["4 - 9 = -5"]),
        ("24 / 3/4 = 32 cups", ["24 / (3 / 4) = 32"]),
        (r"\[ 60 \, \text{people} \times \frac{3}{4} = 45 \]", ["60 × 3 / 4 = 45"]),
        ("10 / 3 = 3.33 and 3.33 * 3 = 9.99", ["10 / 3 = 3.33333333333333", "(10/3) * 3 = 10"]),
        ("7 / 2 = 3 full boxes, so 3 * 5 = 15", ["7 / 2 = 3.5", "3 * 5 = 15"]),
        ("一共 12 × 7 = 84 本书。", ["12 × 7 = 84"]),
    ],
)
def test_right_sums_are_found_among_the_words(working, lines):
    assert check(working) == [RIGHT, *lines]


def test_a_slip_is_carried_to_the_end():
    working = "Pay: $28 * 1091 weeks = $31,748\nIn all: $31,748 + $52 = $31,800\nShe gets $31,800."
    assert check(working) == [WRONG, "28 * 1091 = 30548", "30548 + 52 = 30600", "She gets $30600."]


@pytest.mark.parametrize(
    ("division", "said"), [("67 / 26", "2.58"), ("67 / 32", "2.09375"), ("1 / 128", "0.0078125")]
)
def test_an_endless_result_is_rounded_in_the_closing_sentence(division, said):
    assert check(f"{division} = 2.64\nEach has 2.64.")[-1] == f"Each has {said}."


def test_a_slip_inside_a_chain_is_caught():
    assert check("2 * 17 + 4 = 36 + 4 = 40")[:2] == [WRONG, "2 * 17 + 4 = 38"]


def test_a_number_that_is_later_a_true_result_is_no_longer_replaced():
    assert check("3 + 4 = 8\n2 * 4 = 8\n8 + 1 = 9\nDone.")[1:] == [
        "3 + 4 = 7",
        "2 * 4 = 8",
        "8 + 1 = 9",
    ]


@pytest.mark.parametrize(
    "working",
    [
        "Total = 20 + 17\nSo in 3 weeks she has 111 pears.",
        "3A + 30 = 45",
        "3x + 30 = 45",
        "x + 3 - 2 = 5",
        "x + 5 = 3 * 4\nx = 7",
        "Total - 3 + 4 = 12",
        "2 hours + 30 minutes = 150 minutes",
        "30 minutes * 4 = 2 hours",
        "3 dozen * 2 = 72 eggs",
        "$1.50 + 50 cents = $2",
        "1 1/2 * 4 = 6",
        "8:30 + 2 = 10:30",
        "half of 30 + 4 = 19",
        "1 - 1/3 = 2/3",
        "30 - 57 = 27 more",
        "5 / 0 = 7",
    ],
)
def test_what_might_be_misread_is_left_alone(working):
    [reply] = check(working)
    assert reply.startswith("Nothing was checked")


def test_a_bare_guess_is_sent_to_python():
    with pytest.raises(ToolError, match="Work it out in Python"):
        check("There are 3 baskets.")


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("It costs $\\boxed{\\$1,200}$  in all.", "It costs $1,200 in all."),
        ("He has $\\boxed{17}$.", "He has 17."),
        ("From $5 to $8, or $3.", "From $5 to $8, or $3."),
        ("So $120 \\times 4 = 480$ pens", "So 120 × 4 = 480 pens"),
        ("Pay $5 and get $\\boxed{3}$ back", "Pay $5 and get 3 back"),
        ("\\(\\frac{x + 1}{2}\\) and 2^{10}", "(x + 1) / (2) and 2^(10)"),
        ("**Total:** 2 ** 3 = <<2**3=8>>8\n\n#### 8\nDone", "Total: 2 ** 3 = 8\nDone"),
    ],
)
def test_latex_becomes_ordinary_signs_and_prices_stay(written, plain):
    assert plain_maths(written) == plain


def test_markup_is_held_back_until_its_line_ends():
    line = "So, she has $\\boxed{\\$17}$ left."
    assert all("\\" not in settled(line[:end]) for end in range(len(line) + 1))
    assert settled(f"{line}\nThen 3") == f"{line}\nThen 3"


UNITS = st.sampled_from(["", " pens", " red pens per box", " (in all)", " pens/box"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.integers(1, 10**7),
    st.lists(
        st.tuples(st.sampled_from("+*"), st.integers(2, 999), st.integers(0, 3), UNITS),
        min_size=1,
        max_size=5,
    ),
)
def test_any_slips_end_in_the_true_result(start, steps):
    true, claimed, lines = start, start, []
    for sign, operand, slip, unit in steps:
        apply = (lambda a, b: a + b) if sign == "+" else (lambda a, b: a * b)
        result = apply(claimed, operand) + slip * 1000
        lines.append(f"Next, {claimed:,}{unit} {sign} ${operand} = {result:,}{unit}.")
        true, claimed = apply(true, operand), result
    verdict, *found = check("\n".join([*lines, "That is all."]))
    assert found[-1].endswith(f"= {true}") and len(found) == len(steps)
    assert verdict == (WRONG if any(slip for _, _, slip, _ in steps) else RIGHT)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0123456789.,+-*/=()%$^x \n{}\\:", " = ", "of", "pens", "\\frac{"]),
        max_size=40,
    )
)
def test_any_text_is_checked_or_refused_with_advice(pieces):
    text = "".join(pieces)
    try:
        assert len(check(text)) <= len(list(sums_in(plain_maths(text)))) + 2
    except ToolError as error:
        assert "no sum to check" in str(error)
