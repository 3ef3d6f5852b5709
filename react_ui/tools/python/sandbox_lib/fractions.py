"""The sandbox does not let a class define < or truth, so those need float()."""

import math
from decimal import Decimal
from typing import Any


def _ratio(value: Any) -> Any:
    if isinstance(value, str):
        top, _, bottom = value.partition("/")
        return (int(top), int(bottom)) if bottom else Decimal(top).as_integer_ratio()
    return value.as_integer_ratio()


def _combine(a: Any, b: Any, on_floats: Any, on_ratios: Any) -> Any:
    if isinstance(a, float) or isinstance(b, float):
        return on_floats(float(a), float(b))
    return Fraction(*on_ratios(*a.as_integer_ratio(), *b.as_integer_ratio()))


def _add(a: Any, b: Any) -> Any:
    return _combine(a, b, lambda x, y: x + y, lambda p, q, r, s: (p * s + r * q, q * s))


def _multiply(a: Any, b: Any) -> Any:
    return _combine(a, b, lambda x, y: x * y, lambda p, q, r, s: (p * r, q * s))


def _divide(a: Any, b: Any) -> Any:
    return _combine(a, b, lambda x, y: x / y, lambda p, q, r, s: (p * s, q * r))


class Fraction:
    def __init__(self, numerator: Any = 0, denominator: Any = 1) -> None:
        (p, q), (r, s) = _ratio(numerator), _ratio(denominator)
        if q * r == 0:
            raise ZeroDivisionError("division by zero")
        common = math.gcd(p * s, q * r) * (1 if q * r > 0 else -1)
        self.numerator, self.denominator = p * s // common, q * r // common

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.numerator, self.denominator

    def limit_denominator(self, max_denominator: int = 1_000_000) -> Any:
        if self.denominator <= max_denominator:
            return self
        # The answer is the last convergent that fits, or the last semiconvergent.
        older, last = (0, 1), (1, 0)
        top, bottom = self.as_integer_ratio()
        while older[1] + top // bottom * last[1] <= max_denominator:
            times = top // bottom
            older, last = last, (older[0] + times * last[0], older[1] + times * last[1])
            top, bottom = bottom, top % bottom
        times = (max_denominator - older[1]) // last[1]
        between = Fraction(older[0] + times * last[0], older[1] + times * last[1])
        nearer = (abs(between - self) - abs(Fraction(*last) - self)).numerator < 0
        return between if nearer else Fraction(*last)

    def __add__(self, other: Any) -> Any:
        return _add(self, other)

    def __radd__(self, other: Any) -> Any:
        return _add(other, self)

    def __sub__(self, other: Any) -> Any:
        return _add(self, -other)

    def __rsub__(self, other: Any) -> Any:
        return _add(other, -self)

    def __mul__(self, other: Any) -> Any:
        return _multiply(self, other)

    def __rmul__(self, other: Any) -> Any:
        return _multiply(other, self)

    def __truediv__(self, other: Any) -> Any:
        return _divide(self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _divide(other, self)

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, int):
            return float(self) ** float(exponent)
        raised = Fraction(self.numerator ** abs(exponent), self.denominator ** abs(exponent))
        return raised if exponent >= 0 else 1 / raised

    def __neg__(self) -> Any:
        return Fraction(-self.numerator, self.denominator)

    def __abs__(self) -> Any:
        return Fraction(abs(self.numerator), self.denominator)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, (int, float, Fraction)) and _ratio(other) == _ratio(self)

    def __hash__(self) -> int:
        return hash(float(self))

    def __float__(self) -> float:
        return float(self.numerator / self.denominator)

    def __int__(self) -> int:
        return int(abs(self.numerator) // self.denominator * (-1 if self.numerator < 0 else 1))

    def __round__(self, digits: int | None = None) -> Any:
        return round(float(self), digits)

    def __str__(self) -> str:
        return str(self.numerator) + ("" if self.denominator == 1 else f"/{self.denominator}")

    def __repr__(self) -> str:
        return f"Fraction({self.numerator}, {self.denominator})"
