"""A set that is named is replayed, or the command says why not."""

from types import SimpleNamespace

import duckdb
import pytest

from judge_anchor._judges.replay.needs import NEEDS, inputs_to_replay
from judge_anchor.errors import BadInput


def test_each_named_set_is_replayed_or_refused():
    with duckdb.connect() as db:
        db.execute(f"""
            create table {NEEDS} as
            select *, anchor_set as app, 'release' as basis, 'r2' as label
            from (values ('due', 'mix', true), ('open', null, true), ('done', null, false))
                as needs (anchor_set, reason, is_open);
            create table fct_judge_anchor__anchors as
            select anchor_set, 'a' as output_id, 'overall' as rubric, 'all' as segment, 1 as score
            from {NEEDS};
            create table ledger_judge_anchor__anchor_items as
            select anchor_set, 'a' as output_id, 'Why?' as input_text, '' as judge_context
            from {NEEDS}
        """)
        warehouse = SimpleNamespace(
            exists=bool,
            relation=str,
            literal=repr,
            query=lambda sql: db.sql(sql).df().fillna("").to_dict("records"),
        )

        def replayed(*sets):
            return [row["anchor_set"] for row in inputs_to_replay(warehouse, sets, False, "r2")]

        assert replayed() == ["due"]
        assert replayed("due", "open") == ["due", "open"]
        assert replayed("done") == []
        with pytest.raises(BadInput, match="replay of done"):
            replayed("due", "done")
