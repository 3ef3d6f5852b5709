"""Reads a set of questions, and says whether a reply to one is right."""

import re
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, ValidationError

from react_ui.errors import InputError, explain_invalid

_TOLERANCE = Decimal("0.006")
_NUMBER = re.compile(r"((?<![\w)])[-−]\$?)?((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)")


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    id: str = ""
    question: str = Field(pattern=r"\S")
    answer: StrictInt | StrictFloat | str | None
    files: tuple[Path, ...] = ()
    earlier: tuple[str, ...] = ()
    no_tool: bool = False

    def accepts(self, reply: str, used_tool: bool) -> bool:
        if not reply.strip() or (self.no_tool and used_tool):
            return False
        if self.answer is None:
            return True
        if isinstance(self.answer, str):
            return bool(re.search(rf"(?<!\w){re.escape(self.answer)}(?!\w)", reply, re.IGNORECASE))
        numbers = _NUMBER.findall(reply)
        if not numbers:
            return False
        minus, digits = numbers[-1]
        given = Decimal(("-" if minus else "") + digits.replace(",", ""))
        return abs(given - Decimal(str(self.answer))) <= _TOLERANCE


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            case = Case.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{where}: {explain_invalid(error)}") from None
        name, files = case.id or f"line {number}", tuple(path.parent / f for f in case.files)
        if name in cases:
            raise InputError(f"{where}: the id {name} is used twice.")
        if missing := [file for file in files if not file.is_file()]:
            raise InputError(f"{where}: there is no file {missing[0]}.")
        cases[name] = case.model_copy(update={"id": name, "files": files})
    if not cases:
        raise InputError(f"{path} holds no questions.")
    return list(cases.values())
