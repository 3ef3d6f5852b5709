"""Alder & Finch, an invented shop to practise on. It is an ordinary file of tools."""

from difflib import get_close_matches
from typing import Any

from react_ui import Step, ToolContext, ToolError, changes_things

NAME = "Alder & Finch"
Record = dict[str, Any]


def _table(columns: str, *rows: tuple[Any, ...]) -> list[Record]:
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]


ORDERS = _table(
    "order_id customer product dollars_paid ordered parcel_id",
    ("A-101", "Priya Nair", "Desk lamp", 45, "3 days ago", "PX-71"),
    ("A-102", "Jonas Lindberg", "Oak shelf", 140, "5 days ago", "PX-38"),
    ("A-103", "Grace Okafor", "Wool rug", 260, "2 weeks ago", "PX-54"),
    ("A-104", "Omar Haddad", "Teapot", 34, "6 days ago", "PX-26"),
    ("A-105", "Mei Tanaka", "Garden chair", 85, "3 weeks ago", "PX-93"),
    ("A-106", "Carlos Vega", "Wall clock", 58, "over a year ago", "PX-45"),
)
PARCELS = _table(
    "parcel_id status days_since_delivery",
    ("PX-71", "It is in Denver now. The customer will get it on Thursday.", None),
    ("PX-38", "Held up by snow. The customer will get it on Saturday.", None),
    ("PX-54", "Delivered yesterday, 6 days late.", 1),
    ("PX-26", "Delivered on time, 2 days ago. The driver noted a crushed box.", 2),
    ("PX-93", "Delivered on time, 12 days ago.", 12),
    ("PX-45", "Delivered long ago, more than a year back.", 400),
)
STOCK = _table(
    "product dollars_each number_in_stock",
    ("Desk lamp", 45, 31),
    ("Oak shelf", 140, 0),
    ("Wool rug", 260, 18),
    ("Teapot", 34, 52),
    ("Garden chair", 85, 7),
    ("Wall clock", 58, 23),
)
POLICY = {
    "Late delivery": "We refund 15% of what was paid for the order.",
    "Damaged goods": "We refund all that was paid for the order.",
    "Returns": "We refund only within 30 days of delivery. After that it is too late.",
    "Large orders": "10 or more of one product cost 20% less.",
}


def find_order(customer: str) -> Record:
    """Finds a customer's order id from their name."""
    return {"order_id": _find(ORDERS, "customer", customer)["order_id"]}


def read_order(order_id: str, context: ToolContext) -> Record:
    """Gives an order's customer, product, amount paid and parcel id."""
    order = _find(ORDERS, "order_id", order_id, "find_order gives the id for a customer's name.")
    refunded = _refunded(order, context)
    return order | ({"dollars_refunded": refunded} if refunded else {})


def track_parcel(parcel_id: str) -> str:
    """Tells where a parcel is and when it arrives. Get the parcel id from read_order first."""
    parcel = _find(PARCELS, "parcel_id", parcel_id, "read_order gives an order's parcel id.")
    return str(parcel["status"])


def check_stock(product: str) -> Record:
    """Gives a product's price and how many are in stock."""
    return _find(STOCK, "product", product, "read_order gives the product that was ordered.")


def read_policy() -> str:
    """Gives the shop's rules for refunds and discounts."""
    return "\n".join(f"{case}: {rule}" for case, rule in POLICY.items())


@changes_things
def refund(order_id: str, dollars: float, context: ToolContext) -> str:
    """Pays money back at once. Use it only if told to refund, and the policy allows it."""
    order = _find(ORDERS, "order_id", order_id, "find_order gives the id for a customer's name.")
    if (_find(PARCELS, "parcel_id", order["parcel_id"])["days_since_delivery"] or 0) > 30:
        raise ToolError("Nothing was refunded. It is too late: delivery was over 30 days ago.")
    left = order["dollars_paid"] - _refunded(order, context)
    if not 0 < dollars <= left:
        raise ToolError(f"Nothing was refunded. ${left:g} of this order is left to refund.")
    return f"Refunded ${dollars:g} to {order['customer']}."


def _refunded(order: Record, context: ToolContext) -> float:
    """The conversation's own steps are its ledger, so no visitor sees another's refunds."""
    refunds = [step.arguments for step in context.steps if step.tool == "refund" and _ran(step)]
    total = sum(
        float(str(given["dollars"]))
        for given in refunds
        if _plain(given["order_id"]) == _plain(order["order_id"])
    )
    return int(total) if total == int(total) else round(total, 2)


def _ran(step: Step) -> bool:
    return step.status == "done" and step.allowed


def _find(table: list[Record], column: str, wanted: str, advice: str = "") -> Record:
    rows = {_plain(row[column]): row for row in table}
    if _plain(wanted) in rows:
        return rows[_plain(wanted)]
    # A name that is nearly right is a slip, but an id that is nearly right is someone else's.
    near = get_close_matches(_plain(wanted), rows, 1, 0.7)
    near += [name for name in rows if len(wanted) > 2 and _plain(wanted) in name]
    if near and not column.endswith("_id"):
        advice = f"Did you mean {rows[near[0]][column]}?"
    raise ToolError(f"There is no {column.replace('_', ' ')} {wanted}. {advice}".strip())


def _plain(text: object) -> str:
    return "".join(filter(str.isalnum, str(text))).casefold()
