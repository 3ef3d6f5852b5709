import gc
import os
import signal
import subprocess
import sys
import time
import zipfile

import pytest
from file_samples import ask, attached, saved, use, workbook
from refusals import refused

from react_ui import Agent, ScriptedModel
from react_ui.agent.conversation import open_files
from react_ui.errors import InputError
from react_ui.files import (
    MAX_FILE_BYTES,
    SUFFIXES,
    attach,
    preview,
    release,
    table_csv_paths,
    told_apart,
)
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


def asking(*queries):
    turns = [(f"Action: query_table\nAction Input: {each}", "Final Answer: ok") for each in queries]
    return Agent(ScriptedModel([turn for pair in turns for turn in pair]))


def test_the_newer_file_of_a_name_is_the_one_that_is_meant(tmp_path):
    old, new = attached(tmp_path, "n\n1\n"), attached(tmp_path, "n\n20\n", "Sales.csv")
    agent = asking(*["SELECT n FROM sales"] * 3, "SELECT n FROM sales_2")
    first = agent.run("How many?", files=[old])
    second = agent.run("And now?", files=[new], history=[first])
    assert second.steps[0].observation == "20"
    assert second.files[0].description.startswith("Table sales,")
    together = agent.run("How many?", files=[old, new])
    assert together.steps[0].observation == "20"
    assert agent.run("And before?", history=[together]).steps[0].observation == "1"


def test_a_released_file_is_open_to_no_tool(tmp_path):
    files = [attached(tmp_path, "n\n1\n"), attached(tmp_path, '[{"n": 20}]', "sales.json")]
    run = asking("SELECT n FROM sales_2").run("How many?", files=files)
    release(files[1])  # the run holds a copy of it, under another name
    assert [each.name for each in open_files([run])] == ["sales.csv"]
    assert "no table sales_2" in use(query_table, run.files, sql="SELECT n FROM sales_2").text


@pytest.mark.skipif(os.name == "nt", reason="it needs process groups")
def test_a_kill_leaves_no_table_behind_and_a_start_clears_old_ones(tmp_path):
    (tmp_path / "t.csv").write_text("n\n1\n")
    (temporary := tmp_path / "temporary").mkdir()
    (temporary / f"react-ui-files-{os.uname().nodename}-99999999-x").mkdir()
    code = "from react_ui.files import attach; kept = attach('t.csv'); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        process.stdout.readline()
        assert len(list(temporary.iterdir())) == len(list(temporary.rglob("*.csv"))) == 1
        os.killpg(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 20
    while list(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(temporary.iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="it limits the size of files to stand for a full disk")
@pytest.mark.parametrize("room", [100, 20_000], ids=["for the CSV", "for the database"])
def test_a_full_disk_is_named(tmp_path, room):
    (tmp_path / "t.csv").write_text("n\n" + "1\n" * 500)
    code = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}));"
        "from react_ui.files import attach; attach('t.csv')"
    )
    ran = subprocess.run([sys.executable, "-Bc", code], cwd=tmp_path, capture_output=True)
    assert ran.stderr.strip().endswith(b"InputError: t.csv: the disk has no room to store it.")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_of_the_wrong_bytes_is_blamed_with_no_path(tmp_path, suffix):
    with zipfile.ZipFile(tmp_path / "zipped", "w") as archive:
        for name in ("content.xml", "word/document.xml", "xl/workbook.xml"):
            archive.writestr(name, "<a")
    for content in (bytes(5_000), (tmp_path / "zipped").read_bytes()):
        with refused("unreadable", rf"^t\{suffix}: [^/\\]*$"):
            attached(tmp_path, content, f"t{suffix}")


def test_an_upload_is_read_by_the_name_that_it_was_given(tmp_path):
    (tmp_path / "upload").write_text("n\n7\n")
    assert ask(attach(tmp_path / "upload", "it's order.csv"), "SELECT n FROM its_order") == "7"


def test_what_is_not_a_usable_file_is_refused(tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "old.doc").write_text("x")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(60 << 20))
    causes = {
        "absent.csv": ("not_found", ""),
        "empty.csv": ("empty", ""),
        "old.doc": ("unreadable", ".docx"),
        "huge.csv": ("too_large", "200 MB"),
        "bomb.docx": ("too_large", "60 MB"),
    }
    for name, (code, fact) in causes.items():
        with refused(code, f"^{name}: .*{fact}"):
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
        "print({'duckdb', 'matplotlib', 'pypdfium2', 'anydoc', 'sqlglot', 'chardet'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
