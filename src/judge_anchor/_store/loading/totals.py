"""A spreadsheet's closing rows, which sum up the others in the table `incoming`."""

import duckdb

from judge_anchor._read import verdicts

LAST_ROWS = 3
# So many rows before those show what a test case looks like.
USUAL_ROWS = 50
WORDS = {**verdicts.MERITS, **verdicts.AMOUNTS, "x": 1, "y": 1, "n": 0, verdicts.BLANK: 0}
VALUES = " ".join(f"when '{word}' then {value}" for word, value in WORDS.items())
NAMED = r"((grand|overall) )?(totals?|sum|average|avg|mean|overall|all|count|summary)( \w+)?:?"


def drop(db: duckdb.DuckDBPyConnection) -> int:
    """A total is a row whose values are the totals. A test case may be called `mean` too, and score
    what the others average, so a row that could pass for any other stays. Gives how many went."""
    db.execute(f"""
        create or replace temp table closing as
        with last_rows as (
            select
                position, rubric, score, output_id,
                coalesce(input_text, '') = '' as lacks_input,
                coalesce(output_text, '') = '' as lacks_output,
                lower(trim(coalesce(output_id, input_text, ''))) as name,
                regexp_replace(name, '[0-9]+', '0', 'g') as shape,
                (select max(position) from incoming) - position as from_end
            from incoming
            where position > (select max(position) - {LAST_ROWS + USUAL_ROWS} from incoming)
        ),

        usual as (
            select
                list(distinct shape) as shapes,
                not bool_or(lacks_input) as has_inputs,
                bool_and(output_id is not null) as has_ids
            from last_rows where from_end >= {LAST_ROWS}
        )

        select
            position, rubric, score, output_id, lacks_input,
            name = '' as is_nameless,
            regexp_full_match(name, '({NAMED})?') as is_called_total
        from last_rows, usual
        where from_end < {LAST_ROWS} and lacks_output and (
            is_called_total
            or has_inputs and lacks_input
            or has_ids and output_id is null
            or not list_contains(shapes, shape)
            and (len(shapes) = 1 or from_end = 0 and shape = name)
        )
    """)
    if not db.execute("from closing limit 1").fetchall():
        return 0
    rows = db.execute(rf"""
        with others as (
            select
                rubric,
                coalesce(try_cast(score as double), case lower(score) {VALUES} end) as number,
                coalesce(output_id, input_text) is not null as is_named,
                input_text <> '' as has_input,
                output_text <> '' as has_output
            from incoming anti join closing using (position)
        ),

        totals as (
            select
                rubric, [sum(number), avg(number), 100 * avg(number), count(number)] as totals,
                min(number) as lowest, max(number) as highest,
                bool_and(number = round(number)) as is_whole, bool_and(is_named) as is_named,
                bool_or(has_input) as has_input, bool_or(has_output) as has_output
            from others group by rubric
        ),

        cells as (
            select
                closing.*,
                totals.* exclude (rubric),
                try_cast(score as double) as number,
                number not between lowest and highest
                or is_whole and number <> round(number) as is_odd,
                -- A total is shown rounded.
                0.5001 * pow(10, -length(regexp_extract(score, '\.(\d+)', 1))) as rounding
            from closing
            left join totals on closing.rubric is not distinct from totals.rubric
        )

        select position from cells
        group by position
        having bool_and(
            score is null or coalesce(list_bool_or(list_transform(totals, lambda total:
                abs(total - number) <= if(number = round(number) and number <= 1, 1e-9, rounding)
            )), totals is null)
            -- A total that has gone stale still has no question, and a score that no case has.
            or is_called_total and has_input and lacks_input and not is_nameless and is_odd
        ) and bool_or(
            is_odd
            or not is_nameless and (score is null or has_output or has_input and lacks_input)
            or not is_nameless and not is_whole and (lacks_input or output_id is null)
            or is_nameless and is_named and number is not null and not is_whole
        ) and bool_or(
            -- Under any other name it takes a total that no case could score, or no question.
            is_called_total
            or number is not null and totals[1] is not null
            and (is_odd or has_input and lacks_input and not is_whole)
        )
    """).fetchall()
    if rows:
        db.execute(f"delete from incoming where position in {[position for (position,) in rows]}")
    return len(rows)
