"""How many tables a statement reads once its CTEs are inlined, as BigQuery plans it."""

import sqlglot
from sqlglot import exp


def table_references(statement, dialect):
    return max((_count(tree, {}) for tree in sqlglot.parse(statement, dialect) if tree), default=0)


def _count(node, ctes):
    """`ctes` holds the count of each CTE that is in scope."""
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
        joined = sum(_count(join, ctes) for join in node.args.get("joins") or [])
        return joined + (1 if node.db else ctes.get(node.name, 1))
    children = list(node.iter_expressions())
    for clause in (child for child in children if isinstance(child, exp.With)):
        for cte in clause.expressions:
            ctes = ctes | {cte.alias: _count(cte.this, ctes)}
    return sum(_count(child, ctes) for child in children if not isinstance(child, exp.With))
