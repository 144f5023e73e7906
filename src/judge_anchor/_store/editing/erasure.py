"""Text that was erased from the anchors must not live on in the folder, or return with a file."""

from collections.abc import Iterable

import duckdb

from judge_anchor._read.inputs import LABELS, OUTPUTS, SCORES, TEXTS
from judge_anchor._store import schema

ERASURES = "ledger_judge_anchor__erasures"
VERDICTS = ("pass", "fail", "true", "false", "yes", "no")
CLEARED = "This report was cleared by erase_output. judge-anchor run writes it again."


def blank_erased(
    db: duckdb.DuckDBPyConnection, labels: Iterable[str], attributes: Iterable[str] = ()
) -> None:
    if schema.has_table(db, ERASURES):
        db.execute(_statements(ERASURES, labels, attributes))


def macro(labels: Iterable[str], attributes: Iterable[str], report: str) -> str:
    """The folder's own part of erase_output, for dbt."""
    return f"""{{# erase_output calls this, to clear the stored rows and the report. #}}
{{% macro default__erase_own_text(erasures) %}}
    {{% call statement() %}}
        {_statements("{{ erasures }}", labels, attributes)}
        copy (select '{CLEARED}') to '{report}' (format csv, header false);
    {{% endcall %}}
{{% endmacro %}}

{{# A release that was renamed is sealed under its earlier ids too. #}}
{{% macro default__other_ids() %}} select * from {schema.FORMER_IDS} {{% endmacro %}}
"""


def _statements(erasures: str, labels: Iterable[str], attributes: Iterable[str]) -> str:
    """A score that is neither a number nor one of the `labels` is a judge's prose. The labels
    travel as hex, so that none is read as SQL or Jinja."""
    listed = f"(select output_id from {erasures})"
    replays = f"(select output_id from {schema.table(OUTPUTS)} where replay_of in {listed})"
    is_erased = f"output_id in {listed} or output_id in {replays}"
    spelt = sorted({label.strip().lower()[:64].encode().hex() for label in (*VERDICTS, *labels)})
    score = f"""score = case
            when try_cast(score as double) is not null then score
            when lower(hex(lower(left(score, 64)))) in {tuple(spelt)} then score
        end"""
    texts = ", ".join(f'"{column}" = null' for column in (*TEXTS, *OUTPUTS.derived, *attributes))
    return f"""
        update {schema.table(OUTPUTS)} set {texts}
        where {is_erased};
        update {schema.table(SCORES)} set explanation = null, {score}
        where {is_erased};
        update {schema.table(LABELS)} set {score}
        where {is_erased};"""
