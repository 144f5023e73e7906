"""Which stored outputs answer the same test case, where no column of their files says so.

An output's `case_hint` is its bare id, or else a hash of its input. In live traffic that is no test
case, so it becomes the `case_id` only where hints come again."""

import duckdb

FEWEST_TEXTS = 20


def pair_by_text(db: duckdb.DuckDBPyConnection) -> list[str]:
    """A tool may give every run new ids. Where a release shares none of its ids and most of its
    inputs with the others, an output takes the case of the first output with that input."""
    db.execute("""
        create or replace temp table lonely as
        with ids as (
            select app, release, case_hint, hash(app, coalesce(case_hint, case_id)) as id
            from files.outputs
            where release is not null and coalesce(case_hint, case_id) is not null
        ),

        shared as (select id from ids group by id having min(release) <> max(release))

        select app, release from ids left join shared using (id)
        group by app, release
        qualify count(*) over (partition by app) > 1 and count(shared.id) = 0
            and count(case_hint) > 0
    """)
    if not db.execute("from lonely limit 1").fetchall():
        return []
    [(count,)] = db.execute(f"""
        update files.outputs set
            case_id = pairs.case_id,
            case_hint = pairs.case_id,
            cluster_id = if(cluster_id = case_hint, pairs.case_id, cluster_id)
        from (
            with inputs as (
                select
                    output_id,
                    app,
                    release,
                    (case_hint is not null, created_at, output_id) as rank,
                    coalesce(case_hint, case_id) as case_id,
                    hash(app, same_text(input_text)) as input
                from files.outputs
                where release is not null and input_text <> ''
                    and coalesce(case_hint, case_id) is not null
            ),

            shared as (select input from inputs group by input having min(release) <> max(release)),

            firsts as (
                select input, arg_min(case_id, rank) as case_id
                from inputs semi join shared using (input) group by input
            ),

            paired as (
                select app, release from inputs left join shared using (input)
                semi join lonely on inputs.release = lonely.release
                    and inputs.app is not distinct from lonely.app
                group by inputs.app, inputs.release
                having count(shared.input) * 2 >= count(*)
                    and count(distinct shared.input) >= least({FEWEST_TEXTS}, count(*) / 2)
            )

            select output_id, firsts.case_id from inputs inner join firsts using (input)
            semi join paired on inputs.release = paired.release
                and inputs.app is not distinct from paired.app
        ) as pairs
        where outputs.output_id = pairs.output_id and case_hint <> pairs.case_id
    """).fetchall()
    note = (
        "The releases share their inputs and none of their ids, so the input text is the test "
        "case. --column case_id=<your column> says otherwise."
    )
    return [note] if count else []


def promote_hints(db: duckdb.DuckDBPyConnection) -> None:
    """An app's hints are its test cases once half of some release's come again in another. Outside
    releases, half of all must come again on another day."""
    db.execute("""
        update files.outputs set case_id = case_hint
        from (
            with ids as (
                select
                    app,
                    release,
                    hash(app, coalesce(case_hint, case_id)) as id,
                    hash(coalesce(release, created_at::date::text)) as place
                from files.outputs
                where coalesce(case_hint, case_id) is not null and exists (
                    from files.outputs where case_hint is not null and case_id is null
                )
            ),

            recurring as (select id from ids group by id having min(place) <> max(place))

            select distinct app, release is null as is_unreleased
            from ids left join recurring using (id)
            group by app, release having count(recurring.id) * 2 >= count(*)
        ) as tested
        where case_id is null and case_hint is not null
            and outputs.app is not distinct from tested.app and (release is null) = is_unreleased
    """)
