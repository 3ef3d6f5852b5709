"""The calculator's numbers: exact fractions where possible, else floats, all of bounded size."""

import math
import operator
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

from react_ui.tools.tool import ToolError

Real = int | Fraction | float

MAX_DIGITS = 10_000
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_MAX_RANGE = 100_000
_FLOAT_DIGITS = 15  # a float's digits after these are noise
_NOISE = 1e-15
_TOO_BIG = f"The result is too big (over {MAX_DIGITS:,} digits)."


def bounded(value: Any) -> Any:
    """Every intermediate result passes here, so no later operation can be slow."""
    if isinstance(value, Fraction) and value.denominator == 1:
        value = value.numerator
    if isinstance(value, int) and value.bit_length() > _MAX_BITS:
        raise ToolError(_TOO_BIG)
    if isinstance(value, Fraction) and _bits(value) > _MAX_BITS:
        return _without_underflow(float(value))
    return value


def read_number(text: str) -> Real:
    _refuse_beyond(abs(int(text.partition("e")[2] or 0)))
    number: Real = bounded(Fraction(text))
    return number


def write_number(value: Real) -> str:
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return f"{Decimal(value):f}"  # str() refuses long integers
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ToolError("The result is not a finite number.")
        decimal = Context(_FLOAT_DIGITS).create_decimal(value + 0.0)
        plain = decimal.adjusted() < _FLOAT_DIGITS
    else:
        whole_digits = Decimal(int(value)).adjusted() + 1
        digits = max(_FLOAT_DIGITS, whole_digits + 6)
        decimal = Context(digits, ROUND_HALF_UP).divide(value.numerator, value.denominator)
        plain = True
    decimal = decimal.normalize(Context(2 * MAX_DIGITS))
    return f"{decimal:f}" if plain and decimal.adjusted() >= -_FLOAT_DIGITS else f"{decimal:e}"


def add(left: Real, right: Real) -> Real:
    total = left + right
    # What is left when two floats cancel, as in sqrt(2)^2 - 2, is rounding error.
    return 0.0 if isinstance(total, float) and abs(total) < _NOISE * math.fabs(left) else total


def divide(left: Real, right: Real) -> Real:
    return (Fraction(left) if isinstance(left, int) else left) / right


def power(base: Real, exponent: Real) -> Real:
    if isinstance(exponent, int) and not isinstance(base, float):
        if base in (0, 1, -1) or abs(exponent) * (_bits(base) - 1) <= _MAX_BITS:
            return Fraction(base) ** exponent
        if isinstance(base, int) and exponent > 0:
            raise ToolError(_TOO_BIG)
    if base == 0:
        return 0 ** float(exponent)  # type: ignore[no-any-return]
    if exponent == Fraction(1, 2):
        return _sqrt(base)
    if base < 0 and isinstance(exponent, Fraction) and exponent.denominator % 2:
        return power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
    if isinstance(base, Fraction) and abs(base - 1) < 0.001:  # float(base) would lose digits
        return _without_underflow(math.exp(exponent * math.log1p(base - 1)))
    return _without_underflow(math.pow(base, exponent))


def _bits(value: int | Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _without_underflow(value: float) -> float:
    if value == 0:
        raise ToolError("The result is too close to zero to work out.")
    return value


def _refuse_beyond(digits: float) -> None:
    if digits > MAX_DIGITS:
        raise ToolError(_TOO_BIG)


def exact(value: Real) -> int | Fraction:
    """Drops float noise where it would tip a result, as in floor(log(1000, 10))."""
    if isinstance(value, float) and abs(value) >= 10**_FLOAT_DIGITS:
        raise ToolError("A number here is too big for its last digits to be known.")
    number: int | Fraction = bounded(
        Fraction(f"{value:.{_FLOAT_DIGITS}g}") if isinstance(value, float) else value
    )
    return number


def _whole(value: Real) -> int:
    number = exact(value)
    if not isinstance(number, int):
        raise ValueError("it needs whole numbers")
    return number


def _sqrt(value: Real) -> Real:
    if value < 0:
        raise ToolError("A negative number has no real square root.")
    if not isinstance(value, float):
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    return math.sqrt(value)


def _round(value: Real, digits: Real = 0) -> Real:
    """Halves go away from zero, as taught at school, not to the even digit."""
    _refuse_beyond(abs(_whole(digits)))
    scale = Fraction(10) ** _whole(digits)
    size = math.floor(abs(Fraction(exact(value))) * scale + Fraction(1, 2)) / scale
    return -size if value < 0 else size


def _pow(base: Real, exponent: Real, modulus: Real | None = None) -> Real:
    if modulus is None:
        return power(base, exponent)
    if max(abs(_whole(exponent)), abs(_whole(modulus))) > 10**300:
        raise ValueError("its exponent and modulus may have at most 300 digits")
    return pow(_whole(base), _whole(exponent), _whole(modulus))


def _perm(total: Real, chosen: Real | None = None) -> int:
    n, k = _whole(total), _whole(total if chosen is None else chosen)
    if 0 < k <= n:
        _refuse_beyond(min(k, _MAX_BITS) * (math.log10(n) - math.log10(math.e)))  # a lower bound
    return math.perm(n, k)


def _comb(total: Real, chosen: Real) -> int:
    n, k = _whole(total), _whole(chosen)
    if (fewer := min(k, n - k)) > 0:
        _refuse_beyond(min(fewer, 2 * _MAX_BITS) * (math.log10(n) - math.log10(fewer)))
    return math.comb(n, k)


def _range(*bounds: Real) -> list[int]:
    numbers = range(*map(_whole, bounds))
    if max(abs(numbers.start), abs(numbers.stop)) > 10**15 or len(numbers) > _MAX_RANGE:
        raise ValueError(f"it may hold at most {_MAX_RANGE:,} numbers, of up to 15 digits")
    return list(numbers)


def _zero_at_roots(function: Callable[[float], float]) -> Callable[[float], float]:
    """sin(pi) is 0, although the float nearest to pi is not quite pi."""

    def snapped(angle: float) -> float:
        value = function(angle)
        return 0.0 if abs(value) < _NOISE * min(abs(angle), 1e4) else value

    return snapped


def _flat(values: Iterable[Any]) -> list[Any]:
    return [item for each in values for item in (each if isinstance(each, list) else [each])]


def _folding(step: Callable[[Any, Any], Real], start: int) -> Callable[..., Any]:
    return lambda *values: reduce(lambda a, b: bounded(step(a, b)), _flat(values), start)


def _on_floats(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*values: Any) -> Any:
        result = function(*values)
        return list(result) if isinstance(result, tuple) else result

    return call


_sin, _cos, _sum = _zero_at_roots(math.sin), _zero_at_roots(math.cos), _folding(add, 0)
_MATH = {name: value for name, value in vars(math).items() if not name.startswith("_")}

CONSTANTS: dict[str, float] = {name: each for name, each in _MATH.items() if not callable(each)}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _on_floats(each) for name, each in _MATH.items() if callable(each)},
    "abs": abs,
    "ceil": lambda value: math.ceil(exact(value)),
    "comb": _comb,
    "cos": _cos,
    "exp": lambda value: _without_underflow(math.exp(value)),
    "factorial": lambda value: _perm(value),
    "float": operator.pos,
    "floor": lambda value: math.floor(exact(value)),
    "gcd": _folding(lambda a, b: math.gcd(a, _whole(b)), 0),
    "int": lambda value: int(exact(value)),
    "lcm": _folding(lambda a, b: math.lcm(a, _whole(b)), 1),
    "len": len,
    "ln": lambda value: math.log(value),
    "max": lambda *values: max(_flat(values)),
    "mean": lambda *values: divide(_sum(*values), len(_flat(values))),
    "min": lambda *values: min(_flat(values)),
    "perm": _perm,
    "pow": _pow,
    "prod": _folding(operator.mul, 1),
    "range": _range,
    "round": _round,
    "sin": _sin,
    "sqrt": _sqrt,
    "sum": _sum,
    "tan": lambda angle: _sin(angle) / _cos(angle),
    "trunc": lambda value: int(exact(value)),
}
