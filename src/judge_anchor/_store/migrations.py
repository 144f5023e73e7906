"""What the rows that an earlier release stored gain when a folder is upgraded or restored."""

import duckdb

from judge_anchor._store import schema
from judge_anchor._store.editing import former_ids
from judge_anchor._store.loading import cases, texts

# Format 2 kept a test case in cluster_id, unless the file had that column itself. The rules are
# those of cases.py. A hash that no text lies behind may be a row's position, and is no case.
CASES_OF_FORMAT_2 = r"""
    update files.outputs set case_hint = case
        when bare_id(output_id, release) ^@ (cluster_id || '#') then cluster_id
        when not is_qualified(output_id, release) then
            case when cluster_id in (output_id, former_text_id(input_text)) then cluster_id end
        when bare_id(output_id, release) ^@ (app || '/' || cluster_id) then cluster_id
        else regexp_replace(bare_id(output_id, release), '#\d+$', '')
    end
    where cluster_id is not null and {rows};

    update files.outputs set case_id = case_hint
    from (
        select output_id from files.outputs
        where case_hint is not null and release is not null and {rows}
        qualify min(created_at) over (partition by app, release)
                = max(created_at) over (partition by app, release)
            and bool_and(cluster_id = case_hint) over (partition by app, release)
            and (input_text is not null or not regexp_matches(case_hint, '^[0-9a-f]{{16}}$'))
    ) as tests
    where outputs.output_id = tests.output_id;
"""
# An export has text only for its anchors. They show whether an app's clusters are its inputs.
CASES_WITHOUT_TEXT = """
    update files.outputs set case_hint = cluster_id
    where case_hint is null and input_text is null and {rows} and coalesce(app, '') in (
        select coalesce(app, '') from files.outputs where input_text is not null and {rows}
        group by app having bool_and(case_hint is not distinct from cluster_id)
    )
"""
# Format 2 stored a call that had only --outputs and --scores under the files' bare paths.
SOURCES_OF_FORMAT_2 = """
    update files.scores set source_file = scores.source_file || ' @' || release
    from files.outputs
    where scores.output_id = outputs.output_id and scores.source_file = outputs.source_file
        and release is not null and not ends_with(outputs.source_file, ' @' || release);

    update files.outputs set source_file = source_file || ' @' || release
    where release is not null and not ends_with(source_file, ' @' || release);

    update files.scores set source_file = source_file || ' @' || judge_version
    where role = 'rescore' and not ends_with(source_file, ' @' || judge_version);
"""
# Format 3 stored the overrides in an eval tool's run as ordinary labels, under the run's own file.
OVERRIDES_OF_FORMAT_3 = r"""
    update files.human_labels set picked_as = 'override'
    where picked_as is null and file_row is null
        and regexp_matches(source_file, '\.(json|eval)(\.\w+)? @')
        and source_file in (select source_file from files.scores)
"""


def upgrade(db: duckdb.DuckDBPyConnection) -> None:
    """Each step leaves rows that have had it as they are."""
    is_old = (
        schema.has_table(db, "outputs") and "case_hint" not in db.table("files.outputs").columns
    )
    schema.create_tables(db)
    if is_old:
        db.execute(CASES_OF_FORMAT_2.format(rows="true") + SOURCES_OF_FORMAT_2)
        cases.promote_hints(db)
    db.execute(OVERRIDES_OF_FORMAT_3)
    texts.respell_cases(db)
    former_ids.claim_pairs(db)


def pair_restored(db: duckdb.DuckDBPyConnection, rows: str) -> None:
    """Gives their test cases to the outputs that an export of format 1 or 2 brought: `rows`."""
    db.execute((CASES_OF_FORMAT_2 + CASES_WITHOUT_TEXT).format(rows=rows))
    cases.promote_hints(db)
