import re

import docx
import pytest
from file_samples import LIBREOFFICE, attached, pdf, saved, use
from refusals import refused

from react_ui.errors import InputError
from react_ui.files import attach, preview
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
    with refused("empty", "scanned"):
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
    result = find("ferries", attached(tmp_path, content, name))
    assert result.text == f"From {name}:\n{FILLER}\n[Fares] Ferry | 7 €"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_is_found(tmp_path, encoding):
    text = "# 考勤\n" + "员工每天九点上班。" * 100 + "\n# 休假\n正式员工每年有十五天带薪年\n假。"
    result = find("年假有多少天？", attached(tmp_path, text.encode(encoding), "手册.md"))
    assert result.text.splitlines()[1] == "[休假] 正式员工每年有十五天带薪年假。"


def test_a_short_document_is_not_drowned_by_a_long_one(tmp_path):
    long = attached(tmp_path, f"{FILLER} The budget came up.\n\n" * 200, "long.txt")
    short = attached(tmp_path, "The Zürich budget is 1,250 francs.", "short.txt")
    assert find("zurich budget 1250", long, short).sources[0].title == "short.txt"
    assert len(find("committee weather", long, short).text) < 1600


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf", "pptx"])
def test_a_document_saved_by_libreoffice_keeps_its_meaning(suffix):
    text = find("fee", attach(LIBREOFFICE / f"rules.{suffix}")).text
    assert "3 × 10^8 m each second. The fee is [struck out: $40] 30 for members." in text
    if suffix == "pptx":
        assert "[Costs, slide 2] - Light" in text
    else:
        assert "2. Define osmosis.\nName | Maths | Art\nAnn | 10 | 4\nBob | | 7" in text


def test_a_web_page_keeps_its_meaning(tmp_path):
    page = (
        "<p>10<sup>-8</sup> of H<sub>2</sub>O on the 1<sup>st</sup> for <del>$40</del>30"
        "<ol start=3><li><p>Mix<li>Bake</ol>"
        "<table><tr><th>Tier<th>Rate<tr><td rowspan=2>Gold<td>5%<tr><td>6%</table>"
    )
    assert find("rate", attached(tmp_path, page, "a.html")).text.splitlines()[1:] == [
        "10^-8 of H₂O on the 1st for [struck out: $40] 30",
        *("3. Mix", "4. Bake", "Tier | Rate", "Gold | 5%", "Gold | 6%"),
    ]


def test_a_row_far_down_a_table_comes_with_its_headings(tmp_path):
    rows = "".join(f"| Pupil {n} | {n} |\n" for n in range(400))
    text = f"| Name | Maths |\n|---|--:|\n{rows}| Zelda | 9 |\n\n{FILLER}"
    lines = find("zelda", attached(tmp_path, text, "a.md")).text.splitlines()
    assert lines[1] == "Name | Maths"
    assert "Zelda | 9" in lines


def report(sections):
    return "".join(f"# Topic{n}\n\nPoint{n} is made. {FILLER * 12}\n\n" for n in range(sections))


@pytest.mark.parametrize(
    "query", ["summary", "Summarize the document", "a.md", "", "summary of topic0"]
)
def test_an_overview_covers_each_section_and_says_so(tmp_path, query):
    result = find(query, attached(tmp_path, report(9), "a.md"))
    assert all(f"Topic{n}] Point{n} is made." in result.text for n in range(9))
    assert re.search(r"only the opening of each of its 9 sections \(\d+% of the text", result.text)
    assert result.sources[0].title.startswith("a.md: the opening of each of its 9 sections")


def test_with_no_match_it_says_so_and_outlines_each_document(tmp_path):
    text = find(
        "zebra", attached(tmp_path, report(9), "a.md"), attached(tmp_path, "Hi.", "b.md")
    ).text
    assert text.startswith("No passage has those words.")
    assert "From b.md:\nHi.\nThis is not all of a.md" in text


def test_an_overview_of_a_long_document_stays_short_and_reaches_its_end(tmp_path):
    text = find("summary", attached(tmp_path, report(500), "a.md")).text
    assert len(text) < 2_500
    assert "excerpts, evenly spaced (under 1% of the text)" in text
    assert re.search(r"Topic4\d\d\]", text)


def test_the_parts_of_a_document_hold_all_of_it(tmp_path):
    file = attached(tmp_path, report(9), "a.md")
    count = int(re.match(r"Part 1 of (\d+)\.", find("part 1", file).text)[1])
    whole = "".join(find(f"read part {n + 1}", file).text for n in range(count))
    assert whole.count("committee") == 9 * 12
    assert f"has {count} parts" in find(f"part {count + 1}", file).text


def test_a_page_is_read_by_its_number(tmp_path):
    file = attached(tmp_path, pdf([[f"Page{n} opens.", *[FILLER] * 40] for n in (1, 2)]), "a.pdf")
    assert re.match(
        r'The start of page 2.*"part \d"\.\n.*\n\[page 2\] Page2', find("page 2", file).text
    )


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
