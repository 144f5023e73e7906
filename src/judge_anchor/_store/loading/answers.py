"""Tells the answers in a file of results apart, in the table `incoming`, and gathers them as
outputs."""

import duckdb

from judge_anchor._read.inputs import OUTPUTS
from judge_anchor._store import schema
from judge_anchor._store.loading import texts
from judge_anchor.errors import BadInput

SCORE_KEY = "rubric, judge_version, role, run_id, epoch"


def identify(db: duckdb.DuckDBPyConnection) -> None:
    """Ids for rows that have none. The input text is the test case; outside a release, each time
    that it was asked is an output of its own. Rows without that text pair with nothing."""
    is_case = "(release || text_id(input_text)) is not null"
    text = f"""if({is_case}, input_text, concat_ws(
        '|', release, input_text, output_text, coalesce(created_at, scored_at)
    ))"""
    db.execute(f"""
        update incoming set
            cluster_id = coalesce(cluster_id, text_id(input_text)),
            case_hint = text_id(input_text),
            output_id = text_id({text})
        where not has_id
    """)
    texts.keep_stored_ids(db, text)


def number(db: duckdb.DuckDBPyConnection, is_by_epoch: bool, is_by_row: str, is_test: bool) -> None:
    """Several answers to one test case are outputs of their own in one cluster: the second has #2
    after its id. Rows hold other answers where their texts differ, and where the condition
    `is_by_row` holds, each row does. In a test run, an id is a test case from the start."""
    case = "release, app, output_id"
    is_shared = f"select count(distinct position) > count(distinct hash({case})) from incoming"
    if not schema.count(db, is_shared):
        cases = _cases(f"not {is_by_row} and release is not null", is_test)
        db.execute(f"update incoming set {', '.join(f'{c} = {v}' for c, v in cases.items())}")
        return
    cases = _cases(f"not {is_by_row} and (total > 1 or release is not null)", is_test)
    # Without any text, nothing shows that the rows of two runs or trials are about one answer.
    is_known = "coalesce(input_text, output_text, replay_of) is not null or role is not null"
    key = f"rubric, judge_version, role, if({is_known}, (run_id, epoch), null)"
    occurrence = f"row_number() over (partition by {case}, {key}, text, question order by position)"
    occurrence = "1" if is_by_row == "false" else f"if({is_by_row}, {occurrence}, 1)"
    text, question = (texts.text_hash(column) for column in ("output_text", "input_text"))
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
                coalesce({text}, min({text}) over (partition by {case})) as text,
                coalesce({question}, min({question}) over (partition by {case})) as question
            from incoming
        ),

        answers as (
            select
                *,
                if({is_by_epoch} or {are_trials}, epoch_number, {first_epoch}) as answer_epoch,
                {occurrence} as occurrence,
                min(former_text_id(output_text)) over (partition by {case}, text) as text_order
            from texts
        ),

        numbered as (
            select
                *,
                dense_rank() over (
                    partition by {case} order by answer_epoch, text_order, question, occurrence
                ) as number,
                count(distinct (answer_epoch, text_order, question, occurrence)) over (
                    partition by {case}
                ) as total
            from answers
        )

        select * exclude (
            epoch_number, text, question, answer_epoch, occurrence, text_order, total
        ) replace (
            output_id || if(number > 1, '#' || number, '') as output_id,
            {", ".join(f"{value} as {column}" for column, value in cases.items())}
        )
        from numbered
    """)


def _cases(is_case: str, is_test: bool) -> dict[str, str]:
    """The columns that name a row's test case, where the condition says that its id may be one."""
    hint = f"case when {is_case} then bare_id(output_id, release) end"
    return {
        "cluster_id": f"coalesce(cluster_id, case_id, {hint})",
        "case_hint": f"coalesce(case_hint, if(case_id is null, {hint}, null))",
        "case_id": f"coalesce(case_id, case when {is_test} then coalesce(case_hint, {hint}) end)",
    }


def refuse_hidden_releases(db: duckdb.DuckDBPyConnection, has_scores: bool) -> None:
    """Most ids coming back in one file, at other times with other answers, are no repeats."""
    unreleased = "incoming where release is null" + (" and epoch is null" if has_scores else "")
    repeated = f"select count(*) - count(distinct hash(output_id)) from {unreleased}"
    if not schema.count(db, repeated):
        return
    time = "coalesce(created_at, scored_at)" if has_scores else "created_at"
    [(reused, total, example)] = db.execute(f"""
        select count(*) filter (is_reused), count(*), min(output_id) filter (is_reused)
        from (
            select
                output_id,
                count(distinct {texts.text_hash("output_text")}) > 1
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
            select release, output_id from incoming where has_id or input_text <> ''
            group by release, app, output_id, scored_at, {SCORE_KEY} having count(*) > 1
        )
        """,
    )


def keep_equal_repeats(db: duckdb.DuckDBPyConnection) -> None:
    """The package counts copies of a row once. In a file where one answer's rows differ in their
    scores, equal ones are repeats too: pass, pass and fail are two in three."""
    key = f"output_id, scored_at, {SCORE_KEY}"
    differing = f"select 1 from incoming group by {key} having min(score) <> max(score) limit 1"
    if db.execute(differing).fetchall():
        db.execute(f"""
            update incoming set tie = hash(tie, copies.copy)
            from (
                select
                    rowid as row_id,
                    row_number() over (partition by {key}, tie, score order by position) as copy
                from incoming where epoch is null
            ) as copies
            where incoming.rowid = row_id and copies.copy > 1
        """)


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
