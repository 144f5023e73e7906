"""What the rows that an earlier format stored gain when the folder is upgraded."""

import duckdb

from judge_anchor._store.loading import cases

# Format 2 kept a test case in cluster_id, unless the file had that column itself. The rules are
# those of cases.py. A hash that no text lies behind may be a row's position, and is no case.
# It also stored a call that had only --outputs and --scores under the files' bare paths.
TO_FORMAT_3 = r"""
    update files.outputs set case_hint = case
        when bare_id(output_id, release) ^@ (cluster_id || '#') then cluster_id
        when not is_qualified(output_id, release) then
            case when cluster_id in (output_id, former_text_id(input_text)) then cluster_id end
        when bare_id(output_id, release) ^@ (app || '/' || cluster_id) then cluster_id
        else regexp_replace(bare_id(output_id, release), '#\d+$', '')
    end
    where cluster_id is not null;

    update files.outputs set case_id = case_hint
    from (
        select output_id from files.outputs
        where case_hint is not null and release is not null
        qualify min(created_at) over (partition by app, release)
                = max(created_at) over (partition by app, release)
            and bool_and(cluster_id = case_hint) over (partition by app, release)
            and (input_text is not null or not regexp_matches(case_hint, '^[0-9a-f]{16}$'))
    ) as tests
    where outputs.output_id = tests.output_id;

    update files.scores set source_file = scores.source_file || ' @' || release
    from files.outputs
    where scores.output_id = outputs.output_id and scores.source_file = outputs.source_file
        and release is not null and not ends_with(outputs.source_file, ' @' || release);

    update files.outputs set source_file = source_file || ' @' || release
    where release is not null and not ends_with(source_file, ' @' || release);

    update files.scores set source_file = source_file || ' @' || judge_version
    where role = 'rescore' and not ends_with(source_file, ' @' || judge_version);
"""


def to_format_3(db: duckdb.DuckDBPyConnection) -> None:
    db.execute(TO_FORMAT_3)
    cases.promote_hints(db)
