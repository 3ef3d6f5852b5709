"""What a docstring says about a tool, in Google's, NumPy's or Sphinx's style."""

from collections.abc import Mapping
from typing import Any

import docstring_parser


def described(docstring: str, schema: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The tool's description, and `schema` with those of its parameters that it lacked."""
    parsed = docstring_parser.parse(docstring)
    summary = (parsed.description or "").strip().split("\n\n")[0]
    if parsed.returns and parsed.returns.description:
        summary += f" Returns: {parsed.returns.description}"
    written = {each.arg_name: each.description for each in parsed.params if each.description}
    parameters = {
        name: ({"description": written[name]} if name in written else {})
        | (field if isinstance(field, dict) else {})
        for name, field in schema.get("properties", {}).items()
    }
    return " ".join(summary.split()), {**schema, "properties": parameters}
