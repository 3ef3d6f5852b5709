"""The tools that the page has on at the start: the tools for missions.jsonl."""

from react_ui.tools.python.code_interpreter import code_interpreter
from react_ui.tour.shop import (
    check_stock,
    find_order,
    read_order,
    read_policy,
    refund,
    track_parcel,
)

__all__ = [  # noqa: RUF022 - the order affects the model
    "find_order",
    "read_order",
    "track_parcel",
    "check_stock",
    "read_policy",
    "refund",
    "code_interpreter",
]
