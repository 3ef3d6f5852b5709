"""Builds the public question sets, in the form that `./run eval` reads, from their sources' files.

.venv/bin/python benchmarks/public_sets.py sets [--only gsm8k]
"""

import argparse
import csv
import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.request import urlretrieve

# For each set, the fingerprints of the questions that were drawn from it, in their order.
CHOSEN = Path(__file__).with_name("sets") / "public_fingerprints.json"

_GITHUB = "https://raw.githubusercontent.com"
SOURCES = {
    "gsm8k": f"{_GITHUB}/openai/grade-school-math/HEAD/grade_school_math/data",
    "gsm_hard": "https://huggingface.co/datasets/reasoning-machines/gsm-hard/raw/main",
    "svamp": f"{_GITHUB}/arkilpatel/SVAMP/HEAD",
    "mgsm": f"{_GITHUB}/google-research/url-nlp/HEAD/mgsm",
    "bfcl_multiple": (
        f"{_GITHUB}/ShishirPatil/gorilla/HEAD/berkeley-function-call-leaderboard/bfcl_eval/data"
    ),
    "wikitablequestions": f"{_GITHUB}/ppasupat/WikiTableQuestions/HEAD",
    "hotpotqa": "http://curtis.ml.cmu.edu/datasets/hotpot",
}

Fetch = Callable[[str], str]  # from a file's path in its source to its text


@dataclass(frozen=True)
class Question:
    case: dict[str, Any]
    attachment: Callable[[], str] | None = None  # the text of its file, fetched only if chosen


def gsm8k(fetch: Fetch) -> Iterator[Question]:
    for number, row in enumerate(_json_lines(fetch("test.jsonl"))):
        yield _word_problem(f"gsm8k-{number}", row["question"], row["answer"].split("####")[-1])


def gsm_hard(fetch: Fetch) -> Iterator[Question]:
    for number, row in enumerate(_json_lines(fetch("gsmhardv2.jsonl"))):
        yield _word_problem(f"gsm-hard-{number}", row["input"], row["target"])


def svamp(fetch: Fetch) -> Iterator[Question]:
    for row in json.loads(fetch("SVAMP.json")):
        body = row["Body"].strip().removesuffix(".")
        yield _word_problem(row["ID"], f"{body}. {row['Question']}", row["Answer"])


def mgsm(fetch: Fetch) -> Iterator[Question]:
    for language in ("de", "es", "zh"):
        for number, line in enumerate(_lines(fetch(f"mgsm_{language}.tsv"))):
            yield _word_problem(f"mgsm-{language}-{number}", *line.rsplit("\t", 1))


def bfcl_multiple(fetch: Fetch) -> Iterator[Question]:
    answers = _json_lines(fetch("possible_answer/BFCL_v4_multiple.json"))
    calls = {row["id"]: row["ground_truth"][0] for row in answers}
    for row in _json_lines(fetch("BFCL_v4_multiple.json")):
        case = {"id": row["id"], "question": row["question"][0][-1]["content"]}
        yield Question(case | {"functions": row["function"], "call": calls[row["id"]]})


def wikitablequestions(fetch: Fetch) -> Iterator[Question]:
    def standard_csv(path: str) -> str:
        table = io.StringIO()
        rows = csv.reader(io.StringIO(fetch(path)), escapechar="\\", doublequote=False)
        csv.writer(table, lineterminator="\n").writerows(rows)
        return table.getvalue()

    for line in _lines(fetch("data/pristine-unseen-tables.tsv")):
        name, question, path, answer = line.split("\t", 3)
        file = f"tables/{path.removeprefix('csv/').replace('-csv/', '-')}"
        case = {"id": name, "question": question, "answer": answer, "files": [file]}
        yield Question(case, partial(standard_csv, path))


def hotpotqa(fetch: Fetch) -> Iterator[Question]:
    for row in json.loads(fetch("hotpot_dev_distractor_v1.json")):
        case = {"id": row["_id"], "question": row["question"], "answer": row["answer"]}
        files = [f"documents/{row['_id']}.md"]
        yield Question(case | {"files": files}, partial(_markdown, row["context"]))


READERS = {
    reader.__name__: reader
    for reader in (gsm8k, gsm_hard, svamp, mgsm, bfcl_multiple, wikitablequestions, hotpotqa)
}


def _word_problem(name: str, question: str, answer: str | float) -> Question:
    number = float(str(answer).replace(",", ""))
    plain = int(number) if number.is_integer() else number
    return Question({"id": name, "question": question.strip(), "answer": plain})


def _markdown(paragraphs: Sequence[tuple[str, list[str]]]) -> str:
    return "\n".join(f"# {title}\n\n{''.join(sentences)}\n" for title, sentences in paragraphs)


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in _lines(text)]


def fingerprint(case: dict[str, Any]) -> str:
    """Copies of a source differ in their order and spacing, so a question is known by its words."""
    functions = [function["name"] for function in case.get("functions", ())]
    parts = [case["question"], str(case.get("answer")), *case.get("files", ()), *functions]
    return sha256("".join(filter(str.isalnum, "".join(parts))).encode()).hexdigest()[:10]


def _fetch(source: str, downloads: Path, path: str) -> str:
    file, url = downloads / path, f"{source}/{path}"
    if not file.is_file():
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished, _ = urlretrieve(url, file.with_suffix(".part"))
        except OSError as error:
            raise OSError(f"Could not download {url} ({error}). Save it as {file}.") from None
        Path(unfinished).replace(file)
    return file.read_text(encoding="utf-8")


def build(name: str, chosen: Sequence[str], folder: Path) -> int:
    """Writes those of the chosen questions that the source has, and says how many that is."""
    fetch = partial(_fetch, SOURCES[name], folder / "downloads" / name)
    offered = {fingerprint(question.case): question for question in READERS[name](fetch)}
    questions = [offered[each] for each in chosen if each in offered]
    for question in questions:
        if question.attachment:
            file = folder / question.case["files"][0]
            file.parent.mkdir(exist_ok=True)
            file.write_text(question.attachment(), encoding="utf-8")
    lines = [json.dumps(question.case, ensure_ascii=False) + "\n" for question in questions]
    (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    return len(questions)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=list(READERS), help="A set's name.")
    options = parser.parse_args(arguments)
    chosen, complete = json.loads(CHOSEN.read_text(encoding="utf-8")), True
    for name in options.only or READERS:
        wanted = chosen[name].split()
        try:
            found = build(name, wanted, options.folder)
        except OSError as error:
            found = 0
            print(error, file=sys.stderr)
        print(f"{name}: {found} of {len(wanted)} questions")
        complete = complete and found == len(wanted)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
