"""The samples are invented, and are laid out as the sources' own files are."""

import importlib.util
import json
from pathlib import Path

import pytest

from react_ui.cli.evaluation.cases import read_cases

_spec = importlib.util.spec_from_file_location(
    "public_sets", Path(__file__).parents[2] / "benchmarks" / "public_sets.py"
)
public_sets = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(public_sets)


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


RAIN = {"name": "sky.rain", "description": "Rain.", "parameters": {"type": "dict"}}
SAMPLES = {
    "gsm8k": (
        {
            "test.jsonl": lines(
                {"question": "Not chosen?", "answer": "#### 1"},
                {"question": "Twice 600?", "answer": "2*600=<<2*600=1200>>1,200\n#### 1,200"},
            )
        },
        {"id": "gsm8k-1", "question": "Twice 600?", "answer": 1200},
    ),
    "gsm_hard": (
        {"gsmhardv2.jsonl": lines({"input": "Twice 7654321?", "code": "", "target": 15308642.0})},
        {"id": "gsm-hard-0", "question": "Twice 7654321?", "answer": 15308642},
    ),
    "svamp": (
        {
            "SVAMP.json": json.dumps(
                [{"ID": "chal-1", "Body": "If I eat 2 of 5", "Question": "Left?", "Answer": 3.0}]
            )
        },
        {"id": "chal-1", "question": "If I eat 2 of 5. Left?", "answer": 3},
    ),
    "mgsm": (
        {"mgsm_de.tsv": "Eins?\t1\n", "mgsm_es.tsv": "¿Dos?\t2\n", "mgsm_zh.tsv": "两千？\t2,000"},
        {"id": "mgsm-zh-0", "question": "两千？", "answer": 2000},
    ),
    "bfcl_multiple": (
        {
            "BFCL_v4_multiple.json": lines(
                {
                    "id": "multiple_0",
                    "question": [[{"role": "user", "content": "Rain?"}]],
                    "function": [RAIN],
                }
            ),
            "possible_answer/BFCL_v4_multiple.json": lines(
                {"id": "multiple_0", "ground_truth": [{"sky.rain": {"city": [""]}}]}
            ),
        },
        {
            "id": "multiple_0",
            "question": "Rain?",
            "functions": [RAIN],
            "call": {"sky.rain": {"city": [""]}},
        },
    ),
    "wikitablequestions": (
        {
            "data/pristine-unseen-tables.tsv": "id\tutterance\tcontext\ttargetValue\n"
            "nu-0\twho won?\tcsv/200-csv/7.csv\tAda\nnu-1\twho lost?\tcsv/200-csv/8.csv\tBo|Cy\n",
            "csv/200-csv/7.csv": '"Name","Song"\n"Ada","\\"Up\\"\nand away"\n',
        },
        {"id": "nu-0", "question": "who won?", "answer": "Ada", "files": ["tables/200-7.csv"]},
    ),
    "hotpotqa": (
        {
            "hotpot_dev_distractor_v1.json": json.dumps(
                [
                    {
                        "_id": "5a",
                        "question": "Is it wet?",
                        "answer": "yes",
                        "context": [["Pond", ["It is small.", " It is wet."]], ["Dune", ["Dry."]]],
                    }
                ]
            )
        },
        {"id": "5a", "question": "Is it wet?", "answer": "yes", "files": ["documents/5a.md"]},
    ),
}
ATTACHED = {
    "wikitablequestions": ['Name,Song\nAda,"""Up""\nand away"\n'],
    "hotpotqa": ["# Pond\n\nIt is small. It is wet.\n\n# Dune\n\nDry.\n"],
}


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    """Each source is a folder here, reached by a file: URL."""
    for name, (files, _) in SAMPLES.items():
        monkeypatch.setitem(public_sets.SOURCES, name, (tmp_path / name).as_uri())
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", public_sets.READERS)
def test_a_source_becomes_a_set_that_eval_reads(name, tmp_path):
    wanted, written = SAMPLES[name][1], tmp_path / "sets" / f"{name}.jsonl"
    assert public_sets.build(name, [public_sets.fingerprint(wanted)], written.parent) == 1
    assert json.loads(written.read_text(encoding="utf-8")) == wanted
    [case] = read_cases(written)
    assert [file.read_text(encoding="utf-8") for file in case.files] == ATTACHED.get(name, [])


def test_a_file_that_cannot_be_downloaded_can_be_put_in_place(tmp_path, capsys):
    moved = (tmp_path / "gsm8k" / "test.jsonl").rename(tmp_path / "moved")
    place = tmp_path / "sets" / "downloads" / "gsm8k" / "test.jsonl"
    assert public_sets.main([str(tmp_path / "sets"), "--only", "gsm8k"]) == 1
    assert f"Save it as {place}" in capsys.readouterr().err
    moved.rename(place)
    chosen = [public_sets.fingerprint(SAMPLES["gsm8k"][1])]
    assert public_sets.build("gsm8k", chosen, tmp_path / "sets") == 1


def test_a_source_that_lacks_the_chosen_questions_is_no_success(tmp_path, capsys):
    assert public_sets.main([str(tmp_path / "sets")]) == 1
    assert "gsm8k: 0 of 100 questions" in capsys.readouterr().out
