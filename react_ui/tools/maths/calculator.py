"""The calculator."""

from react_ui.tools.maths.arithmetic import write_number
from react_ui.tools.maths.expression import value_of
from react_ui.tools.tool import Appearance, make_tool


def _calculate(expression: str) -> str:
    """Works out one arithmetic expression, such as 2^8 * (3 + 4.5) / sqrt(7). Not for dates."""
    value = value_of(expression)
    return ", ".join(map(write_number, value if isinstance(value, list) else [value]))


calculator = make_tool(
    _calculate,
    name="calculator",
    looks_up=False,
    gives="anything",
    appearance=Appearance("Calculator", "Used the calculator", "equation"),
)
