"""The answer and its evidence as Markdown, for a pull request or a chat message.

The marts' summaries hold users' names, so only findings that can quote them are given."""

import functools
from collections.abc import Iterator

from judge_anchor._findings import cases, people, story, views
from judge_anchor._findings.next_steps import for_finding
from judge_anchor._findings.overview import Overview, read_overview
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import PART_NAMES, Split
from judge_anchor._findings.wins import Win
from judge_anchor._render import comparison
from judge_anchor._render.markdown import code, table
from judge_anchor._wording import confidence, count, day, first_few, interval, percent, points

# A chat message holds about 4,000 characters.
DETAIL_CHARACTERS = 2_400
OTHERS_CHARACTERS = 1_200
COMMAND_CHARACTERS = 600
ALARMS = 5
EVENTS = 12
name = functools.partial(code, limit=60)


def render_gist(reader: Reader) -> str:
    """Alarms and the first findings in full, while there is room, and then a line for each."""
    overview = read_overview(reader)
    if not overview.leads:
        return "### There is nothing to compare yet.\n\nLoad a later release or period.\n"
    alarms = [f"- {alarm.text(name)}" for alarm in overview.alarms[:ALARMS]]
    if (more := len(overview.alarms) - ALARMS) > 0:
        alarms.append(f"- {more:,} more alarms are open.")
    details = ["\n".join(alarms), *map(comparison.markdown, overview.rankings)]
    others = list(overview.findings)
    for split in overview.findings:
        detail = "\n\n".join(_blocks(reader, overview, split))
        is_first = split is overview.findings[0]
        if not is_first and len("".join([*details, detail])) > DETAIL_CHARACTERS:
            break
        details.append(detail)
        others.pop(0)
    rows = [["Also", "Decision", "Finding"]]
    for split in others:
        if len(table(rows)) < OTHERS_CHARACTERS:
            rows.append([split.title(name), split.decision, split.label])
    details.append(table(rows) if rows[1:] else "")
    if left_out := len(others) + 1 - len(rows):
        details.append(f"Left out: {left_out:,} more. Choose with `--app` or `--rubric`.")
    return "\n\n".join(filter(None, details)) + "\n"


def _blocks(reader: Reader, overview: Overview, split: Split) -> Iterator[str]:
    row = split.row
    yield f"### {split.decision.capitalize()}. {split.headline(name)}"
    if isinstance(split, Win) or split.is_lacking:
        yield f"{split.title(name)}."
        return
    known = [rate for rate in (split.earlier_rate, row["observed_rate"]) if rate is not None]
    rates = " to ".join(map(percent, known)) or "no rate"
    yield f"{split.title(name)}: {rates}, from {count(row['scored_count'])} scores."
    if row["total_shift"] is not None:
        rows = [["Cause", "Points", f"{confidence(reader.settings['alpha'])} interval"]]
        for part in split.parts:
            shift = f"{part}_shift"
            rows.append([PART_NAMES.get(part, "Change"), points(row[shift]), interval(row, shift)])
        yield table(rows)
    lines = list(filter(None, _evidence(reader, split)))
    step = for_finding(reader, overview, split, has_text=False)[0]
    if step.code and not step.is_setting:
        lines.append(f"Next: {code(step.code, COMMAND_CHARACTERS)}")
    if lines:
        yield "\n".join(f"- {line}" for line in lines)


def _evidence(reader: Reader, split: Split) -> Iterator[str | None]:
    row = split.row
    if reader.selection.since:
        history = story.read_history(reader, row)
        yield history.summary(name)
        for event in history.events[-EVENTS:]:
            yield f"{day(event.at)}, {event.mark.lower()}: {code(event.sentence, 200)}"
    if row.get("basis") == "release":
        breaks = cases.read_breaks(reader, cases.of_release(reader, row))
        yield breaks.headline()
        if breaks.broken_count:
            ids = [c["case_id"] or c["cluster_id"] for c in breaks.worst[: breaks.broken_count]]
            yield f"Broken: {first_few(ids, breaks.broken_count, name)}."
    yield from views.judges_of(reader, row).headlines(name)
    for rate in [
        one for one in views.human_rates(reader, row).rows if one["human_rate"] is not None
    ][:1]:
        yield people.headline(rate | {"label": reader.name_of(rate)}, name)
