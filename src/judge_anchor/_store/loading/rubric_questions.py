"""Asks for the scale and the direction of each stored rubric that needs one.

The package checks both when it builds, one at a time. Asked here, they share a stop with the other
questions about a file, and come with a likely answer."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import duckdb

from judge_anchor._read import verdicts
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import entries_named, folded
from judge_anchor._read.score_columns import counts_faults
from judge_anchor._store.loading.dating import IS_LIVE
from judge_anchor._store.loading.rubrics import DIRECTION, SCALE
from judge_anchor.errors import Question

Entry = Mapping[str, Any]
# Equal answers are counted before they are read, which is far less work.
COUNTS = "(select rubric, judge_version, role, score, count(*) as n from files.scores group by all)"
READ = f"""(
    select
        * exclude (rubric),
        coalesce(rubric, 'overall') as rubric,
        coalesce(judge_version, '') as judge,
        try_cast(score as double) as number,
        lower(score) as word,
        not coalesce(number between -2e-7 and 1 + 2e-7, word in {tuple(verdicts.READ)}) as is_off
    from {{}}
    where {IS_LIVE} and lower(score) not in {verdicts.NO_ANSWER}
        and coalesce(isfinite(try_cast(score as double)), true)
)"""
ANSWERS = READ.format(COUNTS)
# Above the first share, answers off the scale are no stray errors. A scale's own steps or words
# show that from the second.
TOO_OFTEN, OFTEN = 0.2, 0.02
FEWEST_ANSWERS = 20
SMALL_TOPS = (1, 5, 10)


def ask(db: duckdb.DuckDBPyConnection, entries: Sequence[Entry]) -> Iterator[Question]:
    """`entries` are all that the settings, the options and the files say of rubrics."""
    rows = db.execute(f"""
        select
            rubric, judge, sum(n), sum(n * is_off::int), bool_and(word in ('pass', 'fail')),
            sum(if(number is null, n, 0)), min(word) filter (number is null)
        from {ANSWERS} group by all order by all
    """).fetchall()
    for rubric in dict.fromkeys(row[0] for row in rows):
        own = entries_named(entries, rubric)
        judges = [row[1:] for row in rows if row[0] == rubric]
        if any(entry.get("unit") for entry in own):
            yield from _unreadable_measure(rubric, judges)
            continue
        scaled = {str(e.get("judge_version") or "*") for e in own if _settles_scale(e)}
        unscaled = [row for row in judges if not scaled & {"*", row[0]}]
        has_merits = False
        if any(off > OFTEN * count for _, count, off, *_ in unscaled):
            for question, is_merit in _scales(db, rubric, [row[0] for row in unscaled], not scaled):
                has_merits |= is_merit
                yield question
        if not any(DIRECTION in entry for entry in own) and verdicts.is_harm(rubric):
            if has_merits:
                text = f"The words of {rubric} are valued so that higher is better."
                yield Question(text, {"higher_is_better": [rubric]})
            elif not all(row[3] for row in judges):
                text = (
                    f"Is a high score for {rubric} good or bad? Its name suggests bad. If it is "
                    f"good, give --higher-is-better {rubric} instead of --lower-is-better."
                )
                mark = {"pass_at": {rubric: 0}} if counts_faults(rubric) else {}
                yield Question(text, {"lower_is_better": [rubric], **mark})


def unreadable(db: duckdb.DuckDBPyConnection, entries: Sequence[Entry], load_id: int) -> list[str]:
    """A note for each rubric with scores in this load that are no number and no word of a scale."""
    rows = db.execute(f"""
        select coalesce(rubric, 'overall'), left(lower(score), 64), count(*) from files.scores
        where load_id = {load_id} and try_cast(score as double) is null
            and lower(score) not in {(*verdicts.READ, *verdicts.NOT_JUDGED)}
        group by all order by 1, 3 desc, 2
    """).fetchall()
    known = {
        (folded(str(entry.get("name"))), str(label).lower()[:64])
        for entry in entries
        if isinstance(entry.get("labels"), dict)
        for label in entry["labels"]
    }
    words: dict[str, Counter[str]] = {}
    for rubric, word, count in rows:
        if (folded(rubric), word) not in known:
            words.setdefault(rubric, Counter())[
                repr(word) if len(word) <= 30 else "a long text"
            ] += count
    return [
        f"{found.total():,} score(s) for {rubric} cannot be read, and are unscored: "
        f"{', '.join(list(found)[:3])}. Correct them, or give each word a value with --scale."
        for rubric, found in words.items()
    ]


def _settles_scale(entry: Entry) -> bool:
    """A name alone does, as it says that the default holds. A direction alone does not."""
    if entry.keys() == {"name", "pass_at"}:
        return isinstance(entry["pass_at"], int | float) and 0 <= entry["pass_at"] <= 1
    return bool(entry.keys() & {*SCALE, "judge_version"}) or entry.keys() == {"name"}


def _unreadable_measure(rubric: str, judges: list[tuple[Any, ...]]) -> Iterator[Question]:
    for _, count, _, _, words, example in judges:
        if words > TOO_OFTEN * count:
            yield Question(
                f"{words:,} of {count:,} values of {rubric}, such as {example[:40]!r}, are no "
                "amounts in its unit. Write them as numbers, give their unit with --unit "
                f"{rubric}=UNIT, or leave them out with --column ignore={rubric}."
            )


def _scales(
    db: duckdb.DuckDBPyConnection, rubric: str, judges: list[str], is_undeclared: bool
) -> Iterator[tuple[Question, bool]]:
    """One scale for the rubric where its judges share it, and else one for each judge."""
    answers: dict[str, Counter[float | str]] = {judge: Counter() for judge in judges}
    of_rubric = f"{ANSWERS} where rubric = {quote(rubric)}"
    for judge, number, word, count in db.execute(f"""
        select judge, round(number, 2), if(number is null, left(word, 64), null), sum(n)
        from {of_rubric} group by all order by all
    """).fetchall():
        if judge in answers:
            answers[judge][word if number is None else number] += count
    off = {judge: found for judge, found in answers.items() if _is_off(found, len(judges) == 1)}
    if off and (two_scales := _two_scales(db, rubric, list(off))):
        yield two_scales, False
        return
    if _changes_scale(db, rubric, list(off)):
        return
    guesses = {judge: _likely_scale(found) for judge, found in off.items()}
    # A score of 1 fits most scales, so it does not show that a judge is on the default one.
    others = [found for judge, found in answers.items() if judge not in off and set(found) != {1}]
    numbers = [[n for n in found if not isinstance(n, str)] for found in off.values()]
    tops = {max(own) > 5 for own in numbers if own}
    if off and ((is_undeclared and not others and len(tops) < 2) or "" in off):
        together = sum(off.values(), Counter())
        off, guesses = {"": together}, {"": _likely_scale(together)}
    for judge, found in off.items():
        yield _question(rubric, judge, found, guesses[judge])


def _is_readable(answer: float | str) -> bool:
    return answer in verdicts.READ if isinstance(answer, str) else 0 <= answer <= 1


def _is_off(answers: Counter[float | str], is_only_judge: bool) -> bool:
    off = {answer for answer in answers if not _is_readable(answer)}
    share = sum(answers[answer] for answer in off) / answers.total()
    if share > TOO_OFTEN:
        return is_only_judge or answers.total() >= FEWEST_ANSWERS or share > 0.5
    words = [answer for answer in off if isinstance(answer, str)]
    has_steps = len(off & {2, 3, 4, 5}) > 1 or bool(verdicts.values_of(words))
    return share > OFTEN and has_steps and answers.total() >= FEWEST_ANSWERS


def _two_scales(db: duckdb.DuckDBPyConnection, rubric: str, judges: list[str]) -> Question | None:
    """Where one release of a judge reaches the top of a small scale, and another is well above
    it. One scale for both would show a huge shift, so no command is offered."""
    above = ", ".join(f"avg((number > {top})::int)" for top in SMALL_TOPS)
    rows = db.execute(f"""
        with releases as (
            select judge, release, min(number) as bottom, max(number) as top,
                [{above}] as shares_above, max(outputs.load_id) as load_id
            from (select * exclude (load_id) from {READ.format("files.scores")})
            inner join files.outputs as outputs using (output_id)
            where rubric = {quote(rubric)} and judge in ({", ".join(map(quote, judges))})
            group by judge, release having count(number) >= {FEWEST_ANSWERS}
        )

        select low.release, ceil(low.top), high.release, high.top
        from releases as low inner join releases as high using (judge)
        where high.shares_above[list_position({list(SMALL_TOPS)}, ceil(low.top))] > {TOO_OFTEN}
            and low.top > 0.5 and (low.top > 1 or low.bottom < 1 and low.load_id = high.load_id)
        order by all limit 1
    """).fetchall()
    for low, low_top, high, high_top in rows:
        return Question(
            f"The scores for {rubric} reach {low_top:g} in {low}, and {high_top:g} in {high}. If "
            "the scale changed, so did the judge: give each file a column judge_version with a "
            f"name of its own, and have one judge score both. If it did not, give --scale {rubric}="
            f"{0 if low_top == 1 else 1}..{_likely_ends([high_top])[1]}."
        )
    return None


def _changes_scale(db: duckdb.DuckDBPyConnection, rubric: str, judges: list[str]) -> bool:
    """Whether a judge that is off the scale kept to it for a whole release or month. No one scale
    reads both, and the package says what to do."""
    return bool(
        judges
        and db.execute(f"""
            select 1 from {READ.format("files.scores")} inner join files.outputs using (output_id)
            where rubric = {quote(rubric)} and judge in ({", ".join(map(quote, judges))})
            group by judge, coalesce(release, strftime(created_at, '%Y-%m'))
            qualify max(max(number)) over (partition by judge) > 1 and min(number) < 1
                and max(number) > 0.5 and count_if(is_off) = 0 and count(*) >= {FEWEST_ANSWERS}
        """).fetchall()
    )


def _likely_scale(answers: Counter[float | str]) -> str | None:
    """As --scale spells it. None where the words are not known as verdicts."""
    numbers = sorted(answer for answer in answers if not isinstance(answer, str))
    words = {a for a in answers if isinstance(a, str) and a not in verdicts.NOT_JUDGED}
    values = verdicts.values_of(words, is_score=True)
    unknown = words - values.keys()
    if len(words) == 2 and len(values) == 1 and not numbers and 0.5 not in values.values():
        values[unknown.pop()] = 1 - min(values.values())
    if not numbers and sum(answers[word] for word in unknown) > TOO_OFTEN * answers.total():
        return None
    low, high = _likely_ends(numbers)
    labels = [
        f"{word}:{low + (high - low) * value:g}"
        for word, value in sorted(values.items(), key=lambda item: item[::-1])
        if word not in verdicts.READ and not set(word) & set(",@=")
    ]
    return ",".join(labels if labels and (low, high) == (0, 1) else [f"{low}..{high}", *labels])


def _likely_ends(numbers: list[float]) -> tuple[int, int]:
    """A lone number that lies far from the rest, as -1 or 99, marks failed calls."""
    if len(numbers) > 2:
        if numbers[0] < 0 <= numbers[1] and numbers != [-1, 0, 1]:
            numbers = numbers[1:]
        elif numbers[-1] > 5 * max(numbers[-2], -numbers[0], 2):
            numbers = numbers[:-1]
    low, high = math.floor(min(numbers, default=0)), math.ceil(max(numbers, default=1))
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high <= (3 if low else 4):
        return (1, 3) if low and high > 1 else (0, max(high, 1))
    top = next((top for top in (5, 10, 100) if high <= top), high)
    return (1 if low and top <= 10 else 0), top


def _question(
    rubric: str, judge: str, answers: Counter[float | str], scale: str | None
) -> tuple[Question, bool]:
    """Also whether its words say themselves which way is good."""
    numbers = [answer for answer in answers if not isinstance(answer, str)]
    words = [word for word, _ in answers.most_common() if isinstance(word, str)]
    short = [word if len(word) <= 30 else "a long text" for word in words[:8]]
    seen = [f"{min(numbers):g} to {max(numbers):g}"] if numbers else []
    found = (
        f"The scores for {rubric}{f' by {judge}' if judge else ''} are "
        f"{', '.join(seen + list(dict.fromkeys(short)))}, and not on the default scale of 0 to 1."
    )
    if scale is None:
        example = f"--scale '{rubric}={short[0]}:1,{short[-1] if short[1:] else 'other'}:0'"
        return Question(f"{found} Give each word its value, as in {example}."), False
    text = f"{found} Is the scale {scale}? From its middle on, a score passes; see --pass-at."
    if scale == "0..1":
        text = f"{found} Is that the scale all the same, with the rest left unscored?"
    is_merit = not numbers and any(
        word not in verdicts.AMOUNTS and len(word) > 1 for word in verdicts.values_of(words)
    )
    spelling = f"{scale}@{judge}" if judge else scale
    return Question(text, {"scales": {rubric: [spelling]}}), is_merit
