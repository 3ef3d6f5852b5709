"""Works out again each sum in the model's thought, and carries what it puts right into the rest."""

import re
from collections.abc import Callable
from fractions import Fraction

from react_ui.tools.maths.arithmetic import Number, write_number
from react_ui.tools.maths.expression import value_of
from react_ui.tools.maths.latex import plain_maths
from react_ui.tools.maths.sums import NUMBER, Sum, sums_in
from react_ui.tools.tool import ToolContext, ToolError, make_tool

_NUMBER = re.compile(rf"(?<![\w.]){NUMBER}")
_MOST_PLACES_SAID = 5


def _check_sums(context: ToolContext) -> str:
    """Checks the sums in your thought. Use it for story problems."""
    working, checker = plain_maths(context.thought), _Checker()
    lines = list(filter(None, map(checker.check, sums_in(working))))
    if "=" not in working and not lines:
        raise ToolError("The thought holds no sum to check. Work it out in Python.")
    if not lines:  # sent to Python, a small model loses the algebra that it got right
        return "Nothing was checked. No line is plain arithmetic, so the working stands."
    if not checker.slipped:
        return "\n".join(["These sums are right:", *lines])
    ending = working.rpartition("\n")[2]
    if (mended := checker.carry(ending, _in_a_sentence)) != ending:
        lines.append(mended)
    return "\n".join(["Some sums were wrong. Put right, they are:", *lines])


class _Checker:
    def __init__(self) -> None:
        self.slipped = False
        self._truths: dict[Fraction, Number] = {}  # by the number that the working has for each

    def carry(self, text: str, write: Callable[[Number], str]) -> str:
        def mend(number: re.Match[str]) -> str:
            truth = self._truths.get(_read(number[0]))
            return number[0] if truth is None else write(truth)

        return _NUMBER.sub(mend, text)

    def check(self, found: Sum) -> str | None:
        """The sum with its true result, or None if there is doubt about what it means."""
        expression = self.carry(found.expression, _as_operand)
        try:
            as_written, value = value_of(found.expression), value_of(expression)
        except ToolError:
            return None
        if isinstance(as_written, list) or isinstance(value, list):
            return None
        digits = found.claimed.strip("-%")
        size, sign = _read(digits), -1 if found.claimed.startswith("-") else 1
        percent = "%" * found.claimed.endswith("%")
        written = Fraction(as_written)
        if percent and abs(written * 100 - sign * size) < abs(written - sign * size):
            written, value = written * 100, value * 100
        error = abs(written - sign * size)
        places = len(digits.partition(".")[2])
        if error * 10**places >= 1:
            backwards = written == -size and sign > 0  # a difference, the smaller number first
            if backwards or not found.plain:
                return None
            self.slipped = True
        self._truths.pop(size, None)
        made_whole = error < 1 and not places and value == written  # 7 / 2 = 3 full boxes
        if value != sign * size and not made_whole:
            self._truths[size] = sign * value
        return f"{expression} = {write_number(value)}{percent}"


def _read(number: str) -> Fraction:
    return Fraction(number.replace(",", ""))


def _in_a_sentence(value: Number) -> str:
    """The model copies this into its answer, and nobody wants 2.57692307692308 biscuits."""
    text = write_number(value)
    endless = len(text.partition(".")[2]) > _MOST_PLACES_SAID
    return write_number(round(Fraction(value), 2)) if endless and not -1 < value < 1 else text


def _as_operand(value: Number) -> str:
    """Exact, so that a third times three is one."""
    text = write_number(value)
    if isinstance(value, Fraction) and Fraction(text) != value:
        return f"({value})"
    return f"({text})" if value < 0 else text


check_sums = make_tool(_check_sums, name="check_sums", needs="no file", reads_working=True)
