"""Models write working in LaTeX, which neither a visitor nor the calculator can read."""

import re

_BRACED = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
_SIGNS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "pi": "π", "left": "", "right": ""}
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), plain)
    for pattern, plain in {
        r"<<[^<>\n]*+>>|^#### [-\d][\d,.]*+$": "",  # marks copied from training sets
        r"(?<!\\)\$(?=[^$\n]*\\)((?:\\\$|[^$\n])*+)\$(?!\d)(?: (?=\.))?": r"\1",  # not prices
        r"\{,\}": ",",
        rf"\\(?:boxed|text|textbf|mathrm){_BRACED}": r"\1",
        r"\\[dt]?frac\{([\d.]++)\}\{([\d.]++)\}": r"\1/\2",
        rf"\\[dt]?frac{_BRACED}{_BRACED}": r"(\1) / (\2)",
        rf"\\sqrt{_BRACED}": r"√(\1)",
        rf"\^{_BRACED}": r"^(\1)",
        r"\\([$%])": r"\1",
        r"\\[][()!]|\*\*(?=[A-Za-z$])|(?<=[A-Za-z:.])\*\*": "",
        r"\\[,; ]": " ",
        **{rf"\\{name}(?![a-z])": sign for name, sign in _SIGNS.items()},
    }.items()
]
_MAY_OPEN = re.compile(r"\$?(?:[\\#<^{].*|\*{0,2})\Z")


def plain_maths(text: str) -> str:
    """The same text in ordinary signs, with no blank lines."""
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(filter(None, lines))


def settled(text: str) -> str:
    """Unfinished text, without an end that may turn out to be markup."""
    lines, newline, last = text.rpartition("\n")
    return lines + newline + _MAY_OPEN.sub("", last, count=1)
