"""Errors in a visitor's words, which name no field of ours and no folder of the server's."""

import logging
import os
import re
import traceback
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from react_ui.errors import InputError
from react_ui.settings import Settings

OUT_OF_STEP = "The app did not understand that. Reload the page, then try again."

_log = logging.getLogger(__name__)
_SETTINGS = Settings.model_json_schema()["properties"]
_FOLDERS = re.compile(r"""(?<![\w:/\\.])((?:[A-Za-z]:[/\\]|/)[^\s/\\]+[/\\])(?:[^\s/\\]+[/\\])*""")


def without_folders(text: str) -> str:
    """A path on this machine becomes its last part. A route, such as /v1/models, stays."""

    def shortened(match: re.Match[str]) -> str:
        return "" if os.path.isdir(match[1]) else match[0]  # noqa: PTH112 - Path.is_dir may raise

    return _FOLDERS.sub(shortened, text)


def unexpected(error: Exception) -> str:
    """Logs where it happened, but not its message, which may quote the visitor."""
    name, where = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s, at:\n%s", name, where)
    return f"Something went wrong in the app ({name}). Try again."


def fields_at_fault(error: Exception) -> list[str]:
    """The fields that pydantic refused, where that is the error or lies behind it."""
    invalid = error if isinstance(error, ValidationError) else error.__context__
    faults = invalid.errors() if isinstance(invalid, ValidationError) else []
    return list(dict.fromkeys(str(name) for fault in faults for name in fault["loc"][:1]))


def checked_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise InputError(" ".join(map(_rule, fields_at_fault(error)))) from None


def _rule(name: str) -> str:
    field = _SETTINGS[name]
    match field.get("anyOf", [field])[0]:
        case {"type": kind, "maximum": most, **bounds}:
            number = "a whole number" if kind == "integer" else "a number"
            least = f"from {bounds['minimum']:,}" if "minimum" in bounds else "above 0, up"
            return f"{field['title']} must be {number} {least} to {most:,}."
        case {"maxLength": most}:
            return f"{field['title']} may be at most {most:,} characters."
    return f"Choose another value for {field['title']}."
