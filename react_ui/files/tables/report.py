"""Says how a block was read: where it is, its first and last rows, and what was left out."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from react_ui.files.content import ShownRow, Verdict
from react_ui.files.tables.grid import SECTION, Grid
from react_ui.files.text import quoted, shorten

_FIRST_ROWS, _LAST_ROWS, _JUDGED_ROWS = 5, 3, 40


def place_of(grid: Grid) -> str:
    sheet, first, last = grid.sheet, grid.numbers[0], grid.numbers[-1]
    rows = f"{sheet.place}s {first} to {last}" if first < last else f"{sheet.place} {first}"
    if not sheet.name or sheet.header:
        return rows
    return f"{'hidden ' * sheet.hidden}sheet {quoted(sheet.name)}, {rows}"


def shown_rows(grid: Grid, block: int) -> tuple[ShownRow, ...]:
    judged = sorted(grid.verdicts, key=lambda number: not grid.verdicts[number][0].doubtful)
    ends = [*grid.numbers[:_FIRST_ROWS], *grid.numbers[-_LAST_ROWS:], *sorted(judged)[-1:]]
    rows = []
    for before, number in pairwise([0, *sorted({*ends, *judged[:_JUDGED_ROWS]})]):
        verdict, texts = grid.verdicts.get(number, (None, {}))
        if (index := grid.index(number)) is not None:
            cells = grid.row(index)
        else:  # a title may stand in a column that the table does not use
            cells = [texts.get(each.position, "") for each in grid.columns]
            cells[0] = cells[0] if any(cells) else " ".join(texts.values()).strip()
        skipped = bisect_left(grid.numbers, number) > bisect_right(grid.numbers, before)
        shown = tuple(shorten(text, 200) for text in cells)
        rows.append(ShownRow(f"{block}-{number}", number, shown, verdict, skipped))
    return tuple(rows)


def verdict_notes(grid: Grid) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """One sentence for each kind of verdict: the doubtful ones, and the others."""
    alike: dict[Verdict, list[int]] = {}
    for number, (verdict, _) in sorted(grid.verdicts.items()):
        alike.setdefault(verdict, []).append(number)
    doubts, settled = [*grid.doubts], []
    for verdict, (number, *others) in alike.items():
        text = quoted(" ".join(t for at, t in grid.verdicts[number][1].items() if at != SECTION))
        rows = f"{grid.sheet.place} {number} ({text})" + f" and {len(others)} more" * bool(others)
        if verdict.overruled:
            settled.append(
                f"{'Left out' if verdict.left_out else 'Kept'} {rows}, as the user chose."
            )
        elif not verdict.doubtful:
            settled.append(f"Left out {rows} as {verdict.reason}.")
        elif verdict.left_out:
            doubts.append(f"Left out {rows} as {verdict.reason}, but it may be data.")
        else:
            doubts.append(f"Counted {rows} as data, but it may be {verdict.reason}.")
    return tuple(doubts), tuple(settled)
