import gc
import subprocess
import sys
import zipfile

import pytest
from file_samples import ask, attached, saved, use, workbook

from react_ui import Agent, ScriptedModel
from react_ui.errors import InputError
from react_ui.files import MAX_FILE_BYTES, attach, preview, release, table_csv_paths, told_apart
from react_ui.tools.files.query_table import query_table


def test_the_agent_answers_from_a_table(tmp_path):
    path = tmp_path / "Sales 2024.CSV"
    path.write_text("item;Price\ntea;1,5\nbun;2,5\n")
    action = "Action: query_table\nAction Input: SELECT AVG(price) FROM sales_2024"
    model = ScriptedModel([action, "Final Answer: 2"])
    run = Agent(model).run("What is the average price?", files=[path])
    assert run.steps[0].observation == "2"
    assert "Table sales_2024, 2 rows. Columns: item (text), price (number)" in model.prompts[0]


def test_the_sandbox_gets_a_clean_csv_until_the_file_is_released(tmp_path):
    file = attached(tmp_path, "Report\nCafé;Day\n1.250,5 €;31.01.2024\n".encode("cp1252"))
    path = table_csv_paths(file)["sales"]
    assert path.read_bytes() == b"cafe,day\n1250.5,2024-01-31\n"
    release(file)
    assert not path.parent.exists()
    assert ask(file, "SELECT 1") == "Error: No table is attached."
    assert "no longer loaded" in preview(file).notes[0]


def test_a_forgotten_file_is_deleted(tmp_path):
    path = table_csv_paths(attached(tmp_path, "a\n1\n"))["sales"]
    gc.collect()
    assert not path.parent.exists()


def test_two_files_with_one_stem_are_both_reachable(tmp_path):
    first = attached(tmp_path, "n\n1\n")
    second = attached(tmp_path, '[{"n": 20}]', "sales.json")
    named = told_apart([first, second, first])
    assert [each.description.split(",")[0] for each in named] == [
        "Table sales",
        "Table sales_2",
        "Table sales",
    ]
    for files in ([first, second], named):
        for other in ("sales_2", '"sales.json"'):
            sql = f"SELECT a.n + b.n FROM sales a JOIN {other} b ON true"
            assert use(query_table, files, sql=sql).text == "21"


def test_an_upload_is_read_by_the_name_that_it_was_given(tmp_path):
    (tmp_path / "upload").write_text("n\n7\n")
    assert ask(attach(tmp_path / "upload", "it's order.csv"), "SELECT n FROM its_order") == "7"


def test_what_is_not_a_usable_file_is_refused(tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "old.xls").write_text("x")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(60 << 20))
    causes = {
        "absent.csv": "cannot be read",
        "empty.csv": "is empty",
        "old.xls": "Use .csv",
        "huge.csv": "limit of 200 MB",
        "bomb.docx": "unpacks to 60 MB",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
            attach(tmp_path / name)


def test_a_workbook_that_breaks_its_reader_costs_only_itself(tmp_path):
    book = workbook(S=[["a"], [1]])
    book["S"]["XFD1048576"] = 1
    with pytest.raises(InputError, match=r"too large|limit"):
        attached(tmp_path, saved(book), "t.xlsx")
    assert ask(attached(tmp_path, "n\n7\n"), "SELECT n FROM sales") == "7"


def test_importing_the_tools_loads_no_heavy_library():
    code = (
        "import sys, react_ui.tools.files.plot, react_ui.tools.files.search_documents;"
        "print({'duckdb', 'matplotlib', 'pypdfium2', 'docx', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
