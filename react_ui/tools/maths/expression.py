"""Works out one expression by recursive descent. Nothing is passed to eval."""

import math
import operator
from collections.abc import Callable
from typing import Any

from react_ui.tools.maths import arithmetic
from react_ui.tools.maths.arithmetic import CONSTANTS, FUNCTIONS, Real, bounded
from react_ui.tools.maths.notation import tokens_of
from react_ui.tools.tool import ToolError

MAX_CHARACTERS = 4_000
_MAX_DEPTH = 60
_MAX_LISTED = 200_000
_DECIMAL_COMMA = "Give one expression, and write decimals with a point, as in 1.5."

_PRODUCTS: dict[str, Callable[[Any, Any], Real]] = {
    "*": operator.mul,
    "/": arithmetic.divide,
    "//": lambda left, right: arithmetic.exact(left) // arithmetic.exact(right),
    "mod": lambda left, right: arithmetic.exact(left) % arithmetic.exact(right),
}
_PREFIXES: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "√": FUNCTIONS["sqrt"],
}
_SUFFIXES: dict[str, Callable[[Any], Real]] = {
    "%": lambda value: arithmetic.divide(value, 100),
    "!": lambda value: _called("factorial", [value]),
    "°": math.radians,
}


def value_of(expression: str) -> Real | list[Real]:
    if len(expression) > MAX_CHARACTERS:
        raise ToolError(f"The expression is too long (over {MAX_CHARACTERS:,} characters).")
    try:
        value = _Evaluator(tokens_of(expression)).result()
    except ZeroDivisionError:
        raise ToolError("Division by zero has no result.") from None
    except OverflowError:
        raise ToolError("A number is too big to work with.") from None
    except ValueError:
        raise ToolError("This has no result among the real numbers.") from None
    return [_number(each) for each in value] if isinstance(value, list) else _number(value)


class _Evaluator:
    """Each method reads one level of precedence and gives its value: a number or a list."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = [*tokens, ""]
        self._at = 0
        self._depth = 0
        self._listed = 0

    @property
    def _next(self) -> str:
        return self._tokens[self._at]

    def _take(self, *wanted: str) -> str | None:
        if self._next not in wanted:
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def result(self) -> Any:
        value = self._sum()
        if self._next:
            raise self._unexpected()
        return value

    def _sum(self) -> Any:
        value, all_percent = self._term()
        raised = False
        while sign := self._take("+", "-"):
            value = _number(value)
            term, percent = self._term()
            term = _number(term) if sign == "+" else -_number(term)
            if percent and not all_percent:  # 80 + 15% is 92, as on a pocket calculator
                if raised or -1 < value < 1:
                    raise ToolError("Say what the percentage is of, as in 80 + 15% * 80.")
                term, raised = term * value, True
            value = bounded(arithmetic.add(value, term))
            all_percent = all_percent and percent
        return value

    def _term(self) -> tuple[Any, bool]:
        """Also says whether the term is a bare percentage."""
        value = self._signed()
        percent = self._tokens[self._at - 1] == "%"
        sign = None
        while True:
            previous, sign = sign, self._take(*_PRODUCTS)
            if sign is None:
                if self._next not in ("(", "√", *FUNCTIONS, *CONSTANTS):
                    return value, percent
                if previous not in (None, "*"):  # 6/2(1+2) is 9 to some and 1 to others
                    raise ToolError("Add * or brackets to show what is divided by what.")
                sign = "*"
            value = bounded(_PRODUCTS[sign](_number(value), _number(self._signed())))
            percent = False

    def _signed(self) -> Any:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ToolError("The expression is nested too deeply. Work it out in parts.")
        if sign := self._take(*_PREFIXES):
            value = _PREFIXES[sign](_number(self._signed()))
        else:
            value = self._atom()
            while suffix := self._take(*_SUFFIXES):
                value = bounded(_SUFFIXES[suffix](_number(value)))
            if self._take("^"):
                value = arithmetic.power(_number(value), _number(self._signed()))
        self._depth -= 1
        return bounded(value)

    def _atom(self) -> Any:
        token = self._next
        if self._take("(", "["):
            values = self._items(")" if token == "(" else "]")
            return values[0] if len(values) == 1 else [_number(each) for each in values]
        if self._take(*CONSTANTS):
            return CONSTANTS[token]
        if self._take(*FUNCTIONS):
            return self._call(token)
        if not _is_number(token):
            raise self._unexpected()
        self._at += 1
        return arithmetic.read_number(token)

    def _call(self, name: str) -> Any:
        if not self._take("("):
            raise ToolError(f"Put brackets after {name}, as in {name}(2).")
        value = _called(name, self._items(")"))
        self._listed += len(value) if isinstance(value, list) else 0
        if self._listed > _MAX_LISTED:
            raise ToolError("The ranges hold too many numbers.")
        return bounded(value)

    def _items(self, closer: str) -> list[Any]:
        items = [self._sum()]
        while self._take(",") and self._next != closer:
            items.append(self._sum())
        self._close(closer)
        return items

    def _close(self, closer: str) -> None:
        if not self._take(closer):
            raise self._unexpected() if self._next else ToolError(f"A closing {closer} is missing.")

    def _unexpected(self) -> ToolError:
        token = self._next[:30]
        if not token:
            return ToolError("The expression is incomplete. Check its brackets and operators.")
        if token == ",":
            return ToolError(_DECIMAL_COMMA)
        if _is_number(token):
            return ToolError(f"An operator is missing before {token}.")
        return ToolError(
            f"Cannot read '{token}'. It takes only numbers. For words or dates, use Python."
        )


def _called(name: str, arguments: list[Any]) -> Any:
    try:
        return FUNCTIONS[name](*arguments)
    except TypeError:
        raise ToolError(f"{name}() was given the wrong number or kind of values.") from None
    except ValueError as error:
        reason = str(error).replace("math domain error", "it is not defined there")
        raise ToolError(f"{name}() has no result: {reason}.") from None


def _is_number(token: str) -> bool:
    return token.isascii() and token.lstrip(".")[:1].isdigit()


def _number(value: Any) -> Real:
    if isinstance(value, list):
        raise ToolError(f"A list can only go in a function such as sum(). {_DECIMAL_COMMA}")
    number: Real = value
    return number
