"""A query while it is being repaired."""

import re
from dataclasses import dataclass, field

from react_ui.files.content import Column, Table
from react_ui.files.sql.database import literal

# Each string stands as '0', '1' and so on, out of the way of the patterns that repair the rest.
STRING = r"'(\d+)'"
ARITHMETIC = "SUM|AVG|MIN|MAX|MEDIAN|MEAN|STDDEV|ROUND|ABS"


@dataclass
class Draft:
    shape: str  # the query without its strings
    strings: list[str]
    tables: list[Table] = field(default_factory=list)  # those that it names
    remarks: list[str] = field(default_factory=list)  # repairs that bear on the result

    @property
    def sql(self) -> str:
        return re.sub(STRING, lambda match: literal(self.strings[int(match[1])]), self.shape)

    @property
    def columns(self) -> list[Column]:
        """Those that it names."""
        words = set(re.findall(r"\w+", self.shape.lower()))
        found = {each.name: each for table in reversed(self.tables) for each in table.columns}
        return [column for name, column in found.items() if name in words]

    def string(self, text: str) -> str:
        self.strings.append(text)
        return f"'{len(self.strings) - 1}'"

    def rewrite(self, pattern: str, replacement: str) -> bool:
        self.shape, count = re.subn(pattern, replacement, self.shape, flags=re.IGNORECASE)
        return count > 0
