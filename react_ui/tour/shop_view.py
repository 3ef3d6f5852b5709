"""All of the practice shop's data, so that a visitor can check the agent against it."""

from collections.abc import Sequence

from markupsafe import Markup

from react_ui.explain.markup import tag
from react_ui.run import Run
from react_ui.tools.tool import ToolContext
from react_ui.tour import shop


def shop_data(conversation: Sequence[Run]) -> Markup:
    context = ToolContext(steps=tuple(step for run in conversation for step in run.steps))
    orders = [
        order | {"dollars_refunded": 0} | shop.read_order(order["order_id"], context)
        for order in shop.ORDERS
    ]
    policy = [{"case": case, "rule": rule} for case, rule in shop.POLICY.items()]
    tables = {"Orders": orders, "Parcels": shop.PARCELS, "Stock": shop.STOCK, "Policy": policy}
    note = "The model sees none of this until it calls a tool. Each chat has its own copy."
    return tag("div.shop", tag("p.aside", note), [_table(*each) for each in tables.items()])


def _table(title: str, records: Sequence[shop.Record]) -> Markup:
    head = tag("tr", [tag("th", key.replace("_", " "), scope="col") for key in records[0]])
    rows = [
        tag("tr", [tag("td", "" if value is None else str(value)) for value in each.values()])
        for each in records
    ]
    table = tag("table", tag("thead", head), tag("tbody", rows))
    return tag("section", tag("h3", title), table, tabindex=0, aria_label=title)
