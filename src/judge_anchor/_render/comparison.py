"""A comparison as text for a terminal, and as Markdown for a pull request."""

import functools
from collections.abc import Callable, Iterator

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.cases import earlier_pass_rate
from judge_anchor._findings.comparison import Compared, label
from judge_anchor._findings.splits import Split, rubric_name
from judge_anchor._render import terminal
from judge_anchor._render.markdown import code, table
from judge_anchor._wording import (
    Quote,
    confidence,
    count,
    paragraph,
    percent,
    points,
    printable,
    size,
    words,
)

Table = list[list[str]]

# A comment on a pull request holds 65,536 characters.
SHOWN_STEPS = 60
SHOWN_NOTES = 20
NOTE_CHARACTERS = 1000
TERMINAL_CASES = 5


def text(compared: Compared) -> str:
    blocks = [paragraph(compared.headline()), *map(terminal.aligned, tables(compared))]
    blocks.append("\n".join(map(paragraph, notes(compared))))
    if cases := _cases(compared)[:TERMINAL_CASES]:
        counts = paragraph(str(compared.breaks.headline()))
        blocks.append(f"{counts}\n{terminal.aligned(_case_table(cases, str))}")
    return printable("\n\n".join(filter(None, blocks + terminal.steps(compared.next_steps))))


def markdown(compared: Compared) -> str:
    blocks = [f"### {compared.headline(code)}", *map(table, tables(compared, code))]
    blocks += notes(compared, code, functools.partial(code, limit=NOTE_CHARACTERS))
    if cases := _cases(compared):
        blocks += [str(compared.breaks.headline()), table(_case_table(cases, code))]
    if compared.next_steps:
        lines = (f"    {' '.join(command.splitlines())}" for command in compared.commands)
        blocks += [compared.next_steps[0].text, "\n".join(lines)]
    return printable("\n\n".join(blocks))


def tables(compared: Compared, quote: Quote = str) -> list[Table]:
    """Each starts with its headings."""
    found = _step_table(compared, quote), _win_table(compared, quote)
    return [rows for rows in found if rows[1:]]


def notes(compared: Compared, name: Quote = str, sentences: Quote = str) -> Iterator[str]:
    """`name` quotes a user's name, and `sentences` text that may hold some."""
    is_ranked, scores = len(compared.candidates) > 1, [s for s in compared.splits if not s.unit]
    legend = []
    if len(tested := [split.row for split in scores if split.row["shared_lower"] is not None]) > 1:
        legend.append(f"Shifts are in points, and the {len(tested)} intervals hold at once.")
        if any(row["human_shift"] is not None for row in tested):
            legend.append("So do people's.")
    if is_ranked and tested:
        legend.append("A star marks a contender: no other candidate beats it.")
    if tested and compared.gate == "pass":
        loss = size(max(step["detectable_loss"] for step in tested))
        legend.append(f"This many cases could show a loss of {loss} points four times in five.")
    if legend:
        yield " ".join(legend)
    if len(compared.steps) > SHOWN_STEPS:
        yield f"{len(compared.steps) - SHOWN_STEPS:,} more rows are in --format json."
    subjects: dict[str, list[str]] = {}
    for split in (split for split in scores if split.row["caveats"]):
        subject = (f"{name(split.later)}, " if is_ranked else "") + split.subject(name)
        subjects.setdefault(split.row["caveats"], []).append(subject)
    for caveats, alike in list(subjects.items())[:SHOWN_NOTES]:
        about = f"{'; '.join(alike[:5])}: " if len(alike) < len(scores) else ""
        yield about + sentences(caveats)
    yield from compared.remarks(name)[:SHOWN_NOTES]
    yield from map(sentences, compared.notes[:SHOWN_NOTES])


def _has_flips(step: Row) -> bool:
    """Those of test cases. A replay's are in the report and in replay_flips."""
    has_cases = step["shared_case_count"] and step["evidence"] != "replay"
    flip_count = step["broken_count"] + step["fixed_count"]
    return step["metric"] == "pass_rate" and bool(has_cases or flip_count)


def _step_table(compared: Compared, quote: Quote) -> Table:
    """A column that would say nothing is left out."""
    splits = compared.ranking[:SHOWN_STEPS]
    rows = [split.row for split in splits if split.earlier and not split.unit]
    has_parts = any(
        row["product_shift"] is None or max(abs(row["judge_shift"]), abs(row["mix_shift"])) >= 5e-4
        for row in rows
    )
    parts = terminal.PARTS if has_parts else ("product",)
    columns: dict[str, Callable[[Split], str]] = {
        "candidate": lambda s: quote(s.later) + (" *" if s.row["is_contender"] else ""),
        "rubric": lambda s: s.subject(quote),
        "before": lambda s: s.level(s.earlier_rate),
        "after": lambda s: s.level(s.row["observed_rate"]),
        **{part: functools.partial(_part, part) for part in parts},
        f"{confidence(compared.alpha)} interval": lambda s: (
            "" if s.has_few_shared_cases else s.bounds("shared")
        ),
        "people": _by_people,
        "broke": lambda s: count(s.row["broken_count"]) if _has_flips(s.row) else "",
        "fixed": lambda s: count(s.row["fixed_count"]) if _has_flips(s.row) else "",
        "finding": label,
    }
    if len(compared.candidates) == 1:
        del columns["candidate"]
    if all(row["human_shift"] is None for row in rows):
        del columns["people"]
    if not any(map(_has_flips, rows)):
        del columns["broke"], columns["fixed"]
    return [list(columns), *([cell(split) for cell in columns.values()] for split in splits)]


def _part(part: str, split: Split) -> str:
    is_unpaired = split.has_few_shared_cases and part in ("mix", "product")
    return split.shift(None if is_unpaired else split.row[f"{part}_shift"])


def _by_people(split: Split) -> str:
    shift = split.row["human_shift"]
    return "" if shift is None else f"{points(shift)} ({split.bounds('human_shared')})"


def _win_table(compared: Compared, quote: Quote) -> Table:
    bounds = f"{confidence(compared.alpha)} interval"
    rows = [["candidate", "rubric", "judge", "cases", "wins", bounds]]
    rows[0] += ["bias for first", "orders differ", "finding"]
    for row in compared.win_rates[:SHOWN_STEPS]:
        ends = [percent(row[f"shared_{end}"]) for end in ("lower", "upper")]
        rows.append(
            [
                quote(row["release"]),
                rubric_name(row, quote),
                quote(row["judge_version"]),
                count(row["case_count"]),
                percent(row["win_rate"]),
                "" if row["shared_lower"] is None else " to ".join(ends),
                points(row["position_bias"]),
                percent(row["order_disagreement_rate"]),
                words(row["finding"]),
            ]
        )
    return rows


def _cases(compared: Compared) -> list[Row]:
    return compared.worst_cases if len(compared.candidates) == 1 else []


def _case_table(cases: list[Row], quote: Quote) -> Table:
    rows = [["worst cases", "rubric", "before", "after", "output", "cause"]]
    for case in cases:
        rates = map(percent, (earlier_pass_rate(case), case["pass_rate"]))
        name, output = (case["case_id"] or case["cluster_id"])[:80], case["output_id"][:80]
        rows.append([quote(name), rubric_name(case, quote), *rates, quote(output), case["cause"]])
    return rows
