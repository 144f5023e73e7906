"""Tells the answers in a file of results apart, in the table `incoming`, and gathers them as
outputs."""

import duckdb

from judge_anchor._read.inputs import OUTPUTS
from judge_anchor._store import schema
from judge_anchor.errors import BadInput

SCORE_KEY = "rubric, judge_version, role, run_id, epoch"


def drop_totals(db: duckdb.DuckDBPyConnection) -> int:
    """A spreadsheet's closing rows sum up the others, and are no test case. Gives how many went."""
    return schema.count(
        db,
        """
        delete from incoming
        where regexp_full_match(
                lower(trim(coalesce(output_id, input_text))),
                '(grand )?(totals?|sum|average|mean):?'
            )
            and coalesce(output_text, '') = ''
            and position > (select max(position) - 3 from incoming)
        """,
    )


def identify(db: duckdb.DuckDBPyConnection) -> None:
    """Ids for rows that have none. The input text is the test case; outside a release, each time
    that it was asked is an output of its own. Rows without that text pair with nothing."""
    db.execute("""
        update incoming set
            cluster_id = coalesce(cluster_id, text_id(input_text)),
            case_hint = text_id(input_text),
            output_id = case
                when (release || text_id(input_text)) is not null then text_id(input_text)
                else text_id(concat_ws(
                    '|', release, input_text, output_text, coalesce(created_at, scored_at)
                ))
            end
    """)


def number(
    db: duckdb.DuckDBPyConnection, is_by_epoch: bool, is_by_row: bool, is_test: bool
) -> None:
    """Several answers to one test case are outputs of their own in one cluster: the second has #2
    after its id. Rows with an id hold other answers where their texts differ. In a test run, an
    id is a test case from the start."""
    case = "release, app, output_id"
    is_case = f"{not is_by_row} and (total > 1 or release is not null)"
    hint = f"case when {is_case} then bare_id(output_id, release) end"
    occurrence = f"row_number() over (partition by {case}, {SCORE_KEY}, text order by position)"
    first_epoch = f"min(epoch_number) over (partition by {case}, text)"
    # Where each epoch of a case has one text and they differ, even two alike are two answers.
    own = f"over (partition by {case})"
    are_trials = f"""(
        min(text) {own} <> max(text) {own}
        and count(distinct (epoch_number, text)) {own} = count(distinct epoch_number) {own}
    )"""
    db.execute(f"""
        create or replace temp table incoming as
        with texts as (
            select
                *,
                try_cast(epoch as double) as epoch_number,
                coalesce(
                    {schema.text_hash("output_text")},
                    min({schema.text_hash("output_text")}) over (partition by {case})
                ) as text
            from incoming
        ),

        answers as (
            select
                *,
                if({is_by_epoch} or {are_trials}, epoch_number, {first_epoch}) as answer_epoch,
                {occurrence if is_by_row else 1} as occurrence,
                min(text_id(output_text)) over (partition by {case}, text) as text_order
            from texts
        ),

        numbered as (
            select
                *,
                dense_rank() over (
                    partition by {case} order by answer_epoch, text_order, occurrence
                ) as number,
                count(distinct (answer_epoch, text_order, occurrence)) over (
                    partition by {case}
                ) as total
            from answers
        )

        select * exclude (epoch_number, text, answer_epoch, occurrence, text_order, total) replace (
            output_id || if(number > 1, '#' || number, '') as output_id,
            coalesce(cluster_id, case_id, {hint}) as cluster_id,
            coalesce(case_hint, if(case_id is null, {hint}, null)) as case_hint,
            coalesce(case_id, case when {is_test} then coalesce(case_hint, {hint}) end) as case_id
        )
        from numbered
    """)


def refuse_hidden_releases(db: duckdb.DuckDBPyConnection, has_scores: bool) -> None:
    """Most ids coming back in one file, at other times with other answers, are no repeats."""
    unreleased = "incoming where release is null" + " and epoch is null" * has_scores
    repeated = f"select count(*) - count(distinct hash(output_id)) from {unreleased}"
    if not schema.count(db, repeated):
        return
    time = "coalesce(created_at, scored_at)" if has_scores else "created_at"
    [(reused, total, example)] = db.execute(f"""
        select count(*) filter (is_reused), count(*), min(output_id) filter (is_reused)
        from (
            select
                output_id,
                count(distinct hash(output_text)) filter (output_text <> '') > 1
                and count(distinct {time}) > 1 as is_reused
            from {unreleased}
            group by output_id
        )
    """).fetchall()
    if reused * 2 > total:
        raise BadInput(
            f"{reused:,} of {total:,} ids, such as {example!r:.60}, come several times, with "
            "another time and other text. If they are several releases' answers, load each with "
            "a --release NAME of its own, or give --column release=<your column>. If they are "
            "repeats, give the table as a FILE with --column epoch=<your column>."
        )


def unexplained_repeats(db: duckdb.DuckDBPyConnection) -> int:
    """How many test cases of a release have several scores that no column tells apart."""
    return schema.count(
        db,
        f"""
        select count(distinct (release, output_id)) from (
            select release, output_id from incoming where output_id is not null
            group by release, app, output_id, scored_at, {SCORE_KEY} having count(*) > 1
        )
        """,
    )


def gather_outputs(db: duckdb.DuckDBPyConnection, keeps_times: bool) -> None:
    """Makes the table incoming_outputs. What a row leaves blank of a known output stays as it was,
    and so does the time of an output that is only being scored again."""
    columns = [column for column in OUTPUTS.stored if column not in ("output_id", "created_at")]
    settled = {column: f"coalesce(new.{column}, old.{column})" for column in columns}
    # A column that names the test case beats what was only guessed to be one, then or now.
    is_named = "{0}.case_id is not null and {0}.case_hint is null"
    new, old = is_named.format("new"), is_named.format("old")
    settled["case_hint"] = f"if({new} or {old}, null, {settled['case_hint']})"
    settled["case_id"] = f"if({old} and not ({new}), old.case_id, {settled['case_id']})"
    db.execute(f"""
        create or replace temp table incoming_outputs as
        with new as (
            select
                output_id,
                min(coalesce(created_at, scored_at)) as created_at,
                count(created_at) = 0 as has_borrowed_time,
                {", ".join(f"min(nullif({column}, '')) as {column}" for column in columns)}
            from incoming where output_id is not null
            group by output_id
        ),

        judges as (
            select
                output_id,
                bool_and(
                    known.judge_version is distinct from incoming.judge_version
                    or lower(coalesce(incoming.role, 'live')) <> 'live'
                ) as is_rescored
            from incoming inner join known_scores as known using (output_id)
            where known.rubric is not distinct from incoming.rubric
                and lower(coalesce(known.role, 'live')) = 'live'
            group by output_id
        ),

        old as (
            from known_outputs semi join new using (output_id)
            qualify row_number() over (partition by output_id order by load_id desc, created_at) = 1
        )

        select
            new.*,
            coalesce(is_rescored, false) as is_rescored,
            old.load_id as known_load_id,
            old.source_file as known_source_file,
            if(
                old.created_at is not null and (
                    {keeps_times}
                    or is_rescored
                    or (has_borrowed_time and new.created_at > old.created_at + interval 1 day)
                ),
                old.created_at,
                new.created_at
            ) as settled_created_at,
            {", ".join(f"{value} as settled_{column}" for column, value in settled.items())}
        from new
        left join judges using (output_id)
        left join old using (output_id)
    """)
