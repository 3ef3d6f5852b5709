"""A query while it is being repaired."""

from dataclasses import dataclass, field

from sqlglot import exp

from react_ui.files.content import Column, Table

RANKING = (exp.GT, exp.GTE, exp.LT, exp.LTE)
EQUALITY = (exp.EQ, exp.NEQ)
EXTREMES = (exp.Max, exp.Min)
SUMS = (exp.Sum, exp.Avg, exp.Median)


@dataclass
class Query:
    tree: exp.Expr
    tables: list[Table]  # those that it names
    remarks: list[str] = field(default_factory=list)  # what bears on the result

    @property
    def sql(self) -> str:
        return self.tree.sql("duckdb", comments=False)

    def column(self, node: exp.Expr | None) -> Column | None:
        """The file's column that this node is, under its own name or another."""
        if isinstance(node, exp.Column) and not self.holders(node):
            named = (each for each in self.tree.find_all(exp.Alias) if each.alias == node.name)
            node = next((each.this for each in named), None)
        return next((column for _, column in self.holders(node)), None)

    def holders(self, node: exp.Expr | None) -> list[tuple[Table, Column]]:
        if not isinstance(node, exp.Column):
            return []
        select = node.parent_select or self.tree
        clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
        sources = [each.this for each in clauses if each]
        names = [each.name.lower() for each in sources if node.table in ("", each.alias_or_name)]
        tables = [table for table in self.tables if table.name in names] or self.tables
        name = node.name.lower()
        return [(table, each) for table in tables for each in table.columns if each.name == name]

    def remark(self, text: str) -> None:
        if f"({text})" not in self.remarks:
            self.remarks.append(f"({text})")

    def mention_doubtful_rows(self) -> None:
        for table in self.tables:
            for doubt in table.doubts:
                self.remark(doubt)


def call(macro: str, node: exp.Expr) -> None:
    node.replace(exp.Anonymous(this=macro)).set("expressions", [node])


def wrap(node: exp.Expr, wrapper: exp.Expr) -> exp.Expr:
    node.replace(wrapper)
    wrapper.set("this", node)
    return wrapper
