"""Times the file tools on large generated files, and measures the recall of document search.

.venv/bin/python benchmarks/files.py [--against OTHER_CHECKOUT | --recall SET.jsonl]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import psutil

from react_ui.files import attach
from react_ui.run import Attachment
from react_ui.tools.files.query_table import query_table
from react_ui.tools.files.search_documents import search_documents
from react_ui.tools.tool import Tool, ToolContext, ToolResult

ROUNDS = 3  # the fastest counts
HEADER = ["order_id", "day", "region", "customer", "units", "price"]
SQL = "SELECT region, SUM(units * price) FROM sales GROUP BY region"


def sales(count: int) -> Iterator[tuple[int, date, str, str, int, float]]:
    chance = random.Random(1)
    for number in range(count):
        yield (
            number,
            date(2020, 1, 1) + timedelta(chance.randrange(1500)),
            chance.choice(["North", "South", "East", "West"]),
            f"Customer {chance.randrange(50_000)}",
            chance.randrange(1, 50),
            chance.randrange(500_000) / 100,
        )


def write_clean(path: Path, count: int) -> None:
    path.write_text("\n".join(",".join(map(str, row)) for row in [HEADER, *sales(count)]))


def write_messy(path: Path, count: int) -> None:
    """Windows-1252, a title, semicolons, dotted dates, decimal commas, euros and a total."""
    lines, total = ["Umsätze", "", ";".join(HEADER)], 0
    for number, day, region, customer, units, price in sales(count):
        amount = f"{price:,.2f} €".translate(str.maketrans(",.", ".,"))
        lines.append(f"{number};{day:%d.%m.%Y};{region};{customer};{units};{amount}")
        total += units
    path.write_text("\n".join([*lines, f"Total;;;;{total};"]), encoding="cp1252")


def write_json(path: Path, count: int) -> None:
    records = [dict(zip(HEADER, row, strict=True)) for row in sales(count)]
    path.write_text(json.dumps(records, default=str))


def write_workbook(path: Path, count: int) -> None:
    import openpyxl  # type: ignore[import-untyped]

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [HEADER, *sales(count)]:
        sheet.append(row)
    book.save(path)


def write_pdf(path: Path, count: int) -> None:
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdklmnprst", k=6)) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(path) as pages:
        for _ in range(count):
            drawn = chance.choices(words, weights, k=12 * 45)
            lines = [" ".join(drawn[at : at + 12]).capitalize() + "." for at in range(0, 540, 12)]
            figure = Figure((8.5, 11))
            figure.text(0.05, 0.05, "\n".join([*lines, "The budget was agreed."]))
            pages.savefig(figure)


def reply(tool: Tool, file: Attachment, text: str) -> str:
    result = tool.call({str(tool.text_parameter): text}, ToolContext(files=(file,)))
    return result.text if isinstance(result, ToolResult) else str(result)


def cpu_seconds() -> float:
    """Of this process and its workers, since other programs would blur the time on the clock."""
    ours = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(each.cpu_times()[:4]) for each in ours)


def time_one(path: Path) -> None:
    """In a new process. Small files are timed on first use, and the others after it."""
    if path.stat().st_size > 10_000:
        small = path.with_name("small.csv")
        write_clean(small, 100)
        reply(query_table, attach(small), "SELECT 1")
    start = cpu_seconds()
    file = attach(path)
    attached = cpu_seconds()
    tool, text = (query_table, SQL) if file.kind == "table" else (search_documents, "budget")
    reply(tool, file, text)
    print(attached - start, cpu_seconds() - attached)


def timed(path: Path, checkout: Path) -> list[float]:
    command = [sys.executable, __file__, "--one", str(path)]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)})
    return list(map(float, output.split()))


def time_files(against: Path | None) -> None:
    checkouts = [Path(__file__).resolve().parents[1], *([against.resolve()] if against else [])]
    headings = ["File", "Rows or pages", "MB", "Attach, s", "Query, s"]
    headings += ["Attach, ratio to the other"] * bool(against)
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for label, name, write, count in (
        ("CSV, first use", "sales.csv", write_clean, 100),
        ("CSV", "sales.csv", write_clean, 1_000_000),
        ("Messy CSV", "sales.csv", write_messy, 1_000_000),
        ("JSON", "sales.json", write_json, 1_000_000),
        ("xlsx", "sales.xlsx", write_workbook, 100_000),
        ("PDF", "report.pdf", write_pdf, 500),
    ):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            write(path, count)
            rounds = [[timed(path, each) for each in checkouts] for _ in range(ROUNDS)]
            size = path.stat().st_size / 2**20
        ours, *others = map(min, zip(*rounds, strict=True))
        figures = [*ours, *(ours[0] / other[0] for other in others)]
        print(
            f"| {label} | {count:,} | {size:.1f} |",
            *(f"{each:.2f} |" for each in figures),
            flush=True,
        )


def measure_recall(path: Path) -> None:
    """How often the answer is in what one search for the question itself returns."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if str(case["answer"]).lower() not in ("yes", "no")]
    texts = [
        reply(search_documents, attach(path.parent / case["files"][0]), case["question"])
        for case in cases
    ]
    found = sum(str(c["answer"]).lower() in t.lower() for c, t in zip(cases, texts, strict=True))
    print(f"Found {found} of {len(cases)}; median {statistics.median(map(len, texts))} characters")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recall", type=Path, help="an evaluation set whose cases have a file")
    parser.add_argument("--against", type=Path, help="another checkout, to compare with")
    parser.add_argument("--one", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.recall:
        measure_recall(options.recall)
    elif options.one:
        time_one(options.one)
    else:
        time_files(options.against)
