"""Plain text, Markdown and HTML as paragraphs, and what all formats of document share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from react_ui.files.content import Passage
from react_ui.files.text import shorten, tidy

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "title"}
_UNSEEN = ["script", "style", "template", "noscript", "svg", "nav"]
_BLOCKS = {
    *("p", "div", "li", "dt", "pre", "blockquote", "section", "article", "ul", "ol", "dl", "tr"),
    *("header", "footer", "main", "aside", "figcaption", "caption", "body", "hr", "table"),
}
_MARKED = re.compile(r"<(sup|sub|s|del|strike)>(.*?)</\1>|~~(?=\S)(.+?)~~", re.DOTALL)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Block:
    text: str
    is_heading: bool = False
    columns: str = ""  # of a row of a table: its header


def under_headings(blocks: Iterable[Block], page: int | None = None) -> Iterator[Passage]:
    heading, used = "", True
    for block in blocks:
        if not (text := tidy(block.text)):
            continue
        if block.is_heading and len(text) < 200:
            if not used and text != heading:
                yield Passage(heading, page=page)
            heading, used = text, False
        else:
            yield Passage(text, heading, page, block.columns)
            used = True
    if not used:
        yield Passage(heading, page=page)


def table_blocks(rows: Iterable[list[str]]) -> Iterator[Block]:
    """A title that spans the table is not its header."""
    columns = ""
    for cells in rows:
        several = len({*cells} - {""}) > 1
        line = " | ".join(cells) if several or len({*cells}) > 1 else "".join(cells[:1])
        yield Block(line if any(cells) else "", columns=columns)
        columns = columns or (shorten(tidy(line), 300) if several else "")


def with_meaning(text: str) -> str:
    """Spells out <sup>, <sub> and <s>, so that 10⁸ is not 108 and a struck price is no price."""

    def spelt(match: re.Match[str]) -> str:
        inner = (match[2] or match[3] or "").strip()
        if match[1] not in ("sup", "sub"):
            return f" [struck out: {with_meaning(inner)}] " if inner else " "
        if not inner or inner[0] in "[(" or inner in ("st", "nd", "rd", "th"):
            return match[2]
        if match[1] == "sub" and inner.isdecimal():
            return match[2].translate(_LOWERED)
        group = inner if re.fullmatch(r"[-−+]?\w+", inner) else f"({inner})"
        return match[2].replace(inner, ("^" if match[1] == "sup" else "_") + group)

    return _MARKED.sub(spelt, re.sub(r"</(su[pb]|s)><\1>", "", text))


def text_blocks(text: str, markdown: bool) -> Iterator[Block]:
    lines: list[str] = []
    fenced, columns = False, ""
    for line in text.splitlines():
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        prose = markdown and not fenced
        line = with_meaning(line) if prose else line
        columns = columns if "|" in line else ""
        if len(lines) == 1 and not fenced and re.fullmatch(r"={3,}|-{3,}", line.strip()):
            yield Block(lines.pop(), is_heading=True)
        elif prose and (marked := re.match(r"#{1,6}\s+(.*)", line)):
            yield Block(joined(lines))
            yield Block(marked[1].removesuffix(" #"), is_heading=True)
        elif lines and "|" in line and "--" in line and not line.strip("|:-+ "):
            columns = tidy(" | ".join(_cells(lines.pop())))
            yield from (Block(joined(lines)), Block(columns))
        elif columns:
            yield Block(" | ".join(_cells(line)), columns=shorten(columns, 300))
        elif not line.strip() or re.match(r"\||[-*] |\d{1,2}\. ", line):
            yield Block(joined(lines))
            lines.extend([line] if line.strip() else [])
        else:
            lines.append(line)
    yield Block(joined(lines))


def _cells(line: str) -> list[str]:
    return line.strip().removeprefix("|").removesuffix("|").split("|")


def joined(lines: list[str]) -> str:
    """Empties the list. Chinese has no spaces, so none is put where its lines wrap."""
    text = "\n".join(lines)
    lines.clear()
    if text.isascii():
        return text
    return re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\s*\n(?=[\u3000-\u9fff])", "", text)


def html_blocks(source: str) -> Iterator[Block]:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(source)
    tree.strip_tags(_UNSEEN, recursive=True)
    for node in tree.css("sup, sub, s, del, strike"):
        node.insert_before(f"<{node.tag}>")
        node.insert_after(f"</{node.tag}>")
    for node in tree.css("ol"):
        items = [each for each in node.iter() if each.tag == "li"]
        for number, item in enumerate(items, _whole(node, "start")):
            item.attrs["value"] = item.attrs.get("value") or str(number)
    return _html_blocks(tree.root)


def _html_blocks(root: Any) -> Iterator[Block]:
    parts: list[str] = []
    marker = ""
    pending: list[Any] = [None, root]  # None marks the end of a block
    while pending:
        node = pending.pop()
        if node is None or node.tag in _BLOCKS or node.tag in _HEADINGS:
            if text := "".join(parts).strip():
                yield Block(marker + with_meaning(text))
                marker = ""
            parts.clear()
        if node is None:
            continue
        if node.tag in _HEADINGS:
            yield Block(with_meaning(node.text()), is_heading=True)
        elif node.tag == "table" and not node.css_first("td table, td h1, td h2, td h3"):
            yield from (Block(each.text()) for each in node.css("caption"))
            yield from table_blocks(_html_rows(node))
        elif node.is_text_node:
            parts.append(node.text_content)
        else:
            if node.tag == "li" and node.attrs.get("value"):
                marker = f"{node.attrs['value']}. "
            parts.append(" " * (node.tag in ("td", "th", "br", "dd")))
            pending += [None] * (node.tag in _BLOCKS) + list(node.iter(include_text=True))[::-1]


def _html_rows(table: Any) -> Iterator[list[str]]:
    """A cell that spans several rows or columns stands in each."""
    rows = table.css("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        at = 0
        for cell in row.css("td, th"):
            while at in grid[index]:
                at += 1
            text = " ".join(block.text for block in _html_blocks(cell))
            columns = range(at, at + min(_whole(cell, "colspan"), 50))
            for spanned in grid[index : index + _whole(cell, "rowspan")]:
                spanned |= dict.fromkeys(columns, text)
        yield [text for _, text in sorted(grid[index].items())]


def _whole(node: Any, attribute: str) -> int:
    value = node.attrs.get(attribute) or ""
    return int(value) if value.isdecimal() else 1
