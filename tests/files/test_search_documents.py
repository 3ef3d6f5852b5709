import docx
import pytest
from file_samples import attached, pdf, saved, use

from react_ui.errors import InputError
from react_ui.files import preview
from react_ui.tools.files.search_documents import search_documents

FILLER = "The committee met again and talked about the weather for a long while."


def find(query, *files):
    return use(search_documents, files, query=query)


def test_a_pdf_gives_the_file_and_page(tmp_path):
    pages = [[FILLER] * 30 for _ in range(20)]
    pages[13][17] = "Each employee is reimbursed 42 dollars a day."
    result = find("employees reimbursement", attached(tmp_path, pdf(pages), "rules.pdf"))
    assert result.text.startswith("From rules.pdf:\n[page 14] ")
    assert "42 dollars" in result.text
    assert result.sources[0].title == "rules.pdf, page 14"


def test_scanned_pages_are_reported(tmp_path):
    with pytest.raises(InputError, match="scanned PDF"):
        attached(tmp_path, pdf([None, None]), "scan.pdf")
    file = attached(tmp_path, pdf([[FILLER], None]), "part.pdf")
    assert "1 scanned page cannot be searched: 2." in file.description
    assert preview(file).text == FILLER


def word_document():
    document = docx.Document()
    document.add_paragraph(FILLER)
    document.add_heading("Fares")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Ferry", "7 €"], strict=True):
        cell.text = text
    return saved(document)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", word_document()),
        ("a.md", f"{FILLER}\n## Fares\nFerry | 7 €"),
        ("a.txt", f"{FILLER}\r\n\r\nFares\r\n=====\r\nFerry | 7 €".encode("utf-16")),
        (
            "a.html",
            f"<p>{FILLER}<script>ferry()</script><h2>Fares</h2>"
            "<table><tr><td>Fer<b>ry</b><td>7 &euro;</table>",
        ),
    ],
    ids=["docx", "md", "txt", "html"],
)
def test_each_format_keeps_headings_and_tables(tmp_path, name, content):
    assert (
        find("ferries", attached(tmp_path, content, name)).text
        == f"From {name}:\n[Fares] Ferry | 7 €"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_is_found(tmp_path, encoding):
    text = "# 考勤\n员工每天九点上班。\n# 休假\n正式员工每年有十五天带薪年\n假。"
    result = find("年假有多少天？", attached(tmp_path, text.encode(encoding), "手册.md"))
    assert result.text.splitlines()[1] == "[休假] 正式员工每年有十五天带薪年假。"


def test_a_short_document_is_not_drowned_by_a_long_one(tmp_path):
    long = attached(tmp_path, f"{FILLER} The budget came up.\n\n" * 200, "long.txt")
    short = attached(tmp_path, "The Zürich budget is 1,250 francs.", "short.txt")
    assert find("zurich budget 1250", long, short).sources[0].title == "short.txt"
    assert len(find("committee weather", long, short).text) < 1600


def test_with_no_match_it_says_so_and_gives_the_opening(tmp_path):
    result = find("summarise it", attached(tmp_path, f"# Minutes\n{FILLER}", "a.md"))
    assert result.text.startswith("No passage has those words. Try other words, such as: Minutes.")
    assert result.text.endswith(FILLER)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "%PDF-1.4 and no more", "damaged"),
        ("a.docx", "plain text", "not really a .docx"),
        ("a.html", "<script>app()</script>", "no text"),
        ("a.txt", " \n", "no text"),
    ],
)
def test_an_unreadable_document_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        attached(tmp_path, content, name)
