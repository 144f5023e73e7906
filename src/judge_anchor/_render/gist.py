"""The answer and its evidence as Markdown, for a pull request or a chat message.

The marts' summaries hold users' names, so only findings that can quote them are given."""

import functools
from collections.abc import Iterator

from judge_anchor._findings import alarms, cases, monitors, people, repeats, views
from judge_anchor._findings.judges import read_judges
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import PART_NAMES, Split, worst_first
from judge_anchor._render.markdown import code, table
from judge_anchor._wording import confidence, count, first_few, interval, percent, points

# A chat message holds about 4,000 characters.
DETAIL_CHARACTERS = 2_400
OTHERS_CHARACTERS = 1_200
COMMAND_CHARACTERS = 600
PARTS = ("judge", "mix", "product", "total")
name = functools.partial(code, limit=60)


def render_gist(reader: Reader) -> str:
    """The first views in full, while there is room, and then a line for each."""
    splits = [key.split for key in views.view_keys(reader) if key.split]
    rates = repeats.win_rates(reader).rows[:5]
    wins = "\n".join(f"- {code(repeats.win_remark(row), 400)}" for row in rates)
    if wins and not splits:
        return f"### Pairwise verdicts\n\n{wins}\n"
    if not splits:
        return "### There is nothing to compare yet.\n\nLoad a later release or period.\n"
    details: list[str] = []
    for split in splits:
        detail = "\n\n".join(_blocks(reader, split))
        if details and len("".join([*details, detail])) > DETAIL_CHARACTERS:
            break
        details.append(detail)
    others = worst_first(splits[len(details) :])
    rows = [["Also", "Judge", "Mix", "Product", "Change", "Finding"]]
    for split in others:
        if len(table(rows)) < OTHERS_CHARACTERS:
            shifts = [points(split.row[f"{part}_shift"]) for part in PARTS]
            rows.append([f"{split.subject(name)}, {split.sides(name)}", *shifts, split.label])
    details += [table(rows)] * (len(rows) > 1) + [wins] * bool(wins)
    if left_out := len(others) + 1 - len(rows):
        details.append(f"Left out: {left_out:,} more. Choose with `--app` or `--rubric`.")
    return "\n\n".join(details) + "\n"


def _blocks(reader: Reader, split: Split) -> Iterator[str]:
    row = split.row
    yield f"### {split.decision.capitalize()}. {split.headline(name)}"
    known = [rate for rate in (split.earlier_rate, row["observed_rate"]) if rate is not None]
    rates = " to ".join(map(percent, known)) or "no rate"
    scores = count(row["scored_count"])
    yield f"{split.subject(name)}, {split.sides(name)}: {rates}, from {scores} scores."
    if row["total_shift"] is not None:
        rows = [["Cause", "Points", f"{confidence(reader.settings['alpha'])} interval"]]
        for part in PARTS:
            shift = f"{part}_shift"
            rows.append([PART_NAMES.get(part, "Change"), points(row[shift]), interval(row, shift)])
        yield table(rows)
    if lines := [line for line in _evidence(reader, split) if line]:
        yield "\n".join(f"- {line}" for line in lines)


def _evidence(reader: Reader, split: Split) -> Iterator[str | None]:
    row = split.row
    where = reader.matching(row, "app" if split.is_step else "anchor_set", "rubric")
    for alarm in alarms.by_verdict(monitors.verdicts(reader, where).rows):
        yield alarm.headline(name) if alarm.is_open else None
    if row.get("basis") == "release":
        breaks = cases.read_breaks(reader, cases.of_release(reader, row))
        yield breaks.headline()
        if breaks.broken_count:
            ids = [c["case_id"] or c["cluster_id"] for c in breaks.worst[: breaks.broken_count]]
            yield f"Broken: {first_few(ids, breaks.broken_count, name)}."
    yield from read_judges(reader, row).headlines(name)
    rates = [one for one in views.human_rates(reader, row).rows if one["human_rate"] is not None]
    yield people.headline(rates[0], name) if rates else None
    for step in reader.advice.for_answer(row) if not reader.end else []:
        yield None if step.is_setting else f"Next: {code(step.code, COMMAND_CHARACTERS)}"
