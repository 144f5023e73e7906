"""DuckDB copies 2,048 rows at a time, which for long texts is more than its memory holds."""

from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._store import contents

BATCH_BYTES = 32_000_000
TEXTS = {table.name: table.texts for table in (*contents.STORED, *contents.LEDGERS)}


def conditions(warehouse: Warehouse, name: str, relation: str) -> list[str]:
    """Conditions that share out the rows of the table `name`, in batches of about BATCH_BYTES."""
    columns = {row["column_name"] for row in warehouse.query(f"describe {relation}")}
    sizes = [f"coalesce(strlen({text}), 0)" for text in TEXTS.get(name, ()) if text in columns]
    if not sizes:
        return ["true"]
    batches = warehouse.query(f"""
        select min(row_id) as first, max(row_id) as last
        from (
            select row_id, sum(size) over (order by row_id rows unbounded preceding) as total
            from (select rowid as row_id, {" + ".join(sizes)} as size from {relation})
        )
        group by total // {BATCH_BYTES} order by first
    """)
    return [f"rowid between {one['first']} and {one['last']}" for one in batches] or ["true"]
