"""Makes small files of each kind, and calls the file tools as the agent does."""

import io
import zlib
from pathlib import Path

import openpyxl

from react_ui.files import attach
from react_ui.tools.files.query_table import query_table
from react_ui.tools.tool import ToolContext, ToolError, ToolResult

LIBREOFFICE = Path(__file__).with_name("libreoffice")  # files saved by LibreOffice 7.4


def use(tool, files, **arguments):
    try:
        result = tool.call(tool.check(arguments), ToolContext(files=tuple(files)))
    except ToolError as error:
        return ToolResult(f"Error: {error}", failed=True)
    return result if isinstance(result, ToolResult) else ToolResult(result)


def ask(file, sql):
    return use(query_table, [file], sql=sql).text


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(document):
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def pdf(pages):
    """Each page is its lines of text, or None for a scanned one."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    kids = []
    for lines in pages:
        if lines is None:
            content = b"500 0 0 700 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        else:
            shown = "".join(f"({line})'" for line in lines)
            content = f"BT /F 9 Tf 12 TL 40 780 Td {shown} ET".encode()
        packed = zlib.compress(content)
        objects.append(
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(packed), packed)
        )
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>>>" % len(objects)
        )
        kids.append(b"%d 0 R" % len(objects))
    objects[1] = b"<</Type/Pages/Kids[%s]/Count %d>>" % (b" ".join(kids), len(kids))
    data, offsets = bytearray(b"%PDF-1.4\n"), b""
    for number, body in enumerate(objects, 1):
        offsets += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    return bytes(data) + (
        b"xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF"
        % (size, offsets, size, len(data))
    )


def attached(folder, content, name="sales.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    attachment = attach(path)
    path.unlink()
    return attachment
