"""What the reader of a page should do about one finding. The first step is the one to take now."""

from judge_anchor._findings import cases, people, views
from judge_anchor._findings.advice import Advice, Step
from judge_anchor._findings.alarms import Alarm
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.overview import OpenAlarm, Overview
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import Split
from judge_anchor._findings.wins import Win

# The findings that only a replay or a re-score settles.
UNSETTLED = ("fell", "same_answers")
UNLISTED = "Find what changed between the two sides, and fix it or accept the loss."
MORE_CASES = "Run more test cases on both sides"


def for_finding(reader: Reader, overview: Overview, split: Split, has_text: bool) -> list[Step]:
    advice, alarms = reader.advice, overview.alarms_of(split)
    if reader.end:
        return [Step("To see how things stand today:", advice.command("status"))]
    if isinstance(split, Win):
        text = "To hold a build to these verdicts:"
        if split.decision == "undecided":
            text = "Add the verdicts that are missing, in both orders, and compare again:"
        return [Step(text, compare_command(advice, split))]
    settling = advice.for_answer(split.row)
    answering = [step for alarm in alarms for step in for_alarm(advice, alarm, alarms)]
    if answering and not all(isinstance(alarm.source, Alarm) for alarm in alarms):
        steps = [*answering, *settling]
    elif split.decision == "pass":
        steps = answering or settling
    else:
        # That the judge is only assumed unchanged is seldom what the decision turns on.
        is_aside = (
            split.row["status"] == "judge_unverified" and split.row["finding"] not in UNSETTLED
        )
        own = _for_decision(reader, split, has_text) if is_aside or not settling else []
        steps = [*own, *settling, *answering]
    # A set that was tampered with has no verdict, and cannot be acknowledged.
    rows = [row for one in overview.alarms for row in one.source.rows if row.get("verdict", True)]
    if alarms and rows:
        steps = [*steps, *advice.for_all_alarms(rows)]
    unique: dict[str, Step] = {}
    for step in steps or _for_a_pass(reader, split):
        unique.setdefault(step.code.partition(" --output")[0], step)
    return list(unique.values())


def for_alarm(advice: Advice, alarm: OpenAlarm, beside: list[OpenAlarm]) -> list[Step]:
    """`beside` are all the alarms of its rubric."""
    source = alarm.source
    if isinstance(source, Alarm):
        verdicts = [other.source.row.get("verdict") for other in beside]
        return advice.for_verdict(source.rows, "judge" not in verdicts)
    others = [other.source for other in beside if not isinstance(other.source, Alarm)]
    return [source.closing(advice, others)]


def compare_command(advice: Advice, split: Split) -> str:
    """It names both sides, so it decides what the page shows whatever was loaded last."""
    return _compare(advice, split.row["app"], [split.later], str(split.earlier))


def _compare(advice: Advice, app: str, candidates: list[str], base: str) -> str:
    of_app = [] if app == "default" else ["--app", app]
    return advice.command("compare", *candidates, "--against", base, *of_app)


def first_step(overview: Overview, advice: Advice) -> Step | None:
    """For the terminal, where a ranking, pairwise verdicts or a live release's alarm lead."""
    for lead in overview.leads[:1]:
        text = "Next, to fail a build on a loss:"
        if isinstance(lead, Compared):
            app, base, _ = lead.pairs[0]
            return Step(text, _compare(advice, app, lead.candidates, base))
        if isinstance(lead, Win):
            return Step(text, compare_command(advice, lead))
        for alarm in overview.alarms_of(lead):
            if not isinstance(alarm.source, Alarm):
                return for_alarm(advice, alarm, overview.alarms_of(lead))[0]
    return None


def _for_decision(reader: Reader, split: Split, has_text: bool) -> list[Step]:
    advice, row = reader.advice, split.row
    if split.is_lacking:
        return [
            Step(f"Score {split.later} on this rubric too, load that, and run:", advice.rebuild)
        ]
    if row["observed_rate"] is None:
        text = "No answer of the judge could be read. Mend the scores or their scale, and run:"
        return [Step(text, advice.rebuild)]
    if split.decision == "fail":
        is_listed = row["evidence"] == "replay" or (
            row.get("basis") == "release"
            and cases.read_breaks(reader, cases.of_release(reader, row)).broken_count
        )
        if not is_listed:
            text = "Find what changed in the segments that lost most. They are below."
            has_segments = views.segments_of(reader, row, split).rows[1:]
            return [Step(text if has_segments else UNLISTED, "")]
        if has_text:
            return [Step("Read the cases that broke. They are below, with both answers.", "")]
        text = "Read the cases that broke. They are below, and this adds both answers:"
        return [Step(text, advice.report("--include-text"))]
    if row["finding"] == "disputed":
        return [Step("Have people label more of both sides:", advice.label_sheet)]
    if row["cases_needed"] and not row["missing_case_count"]:
        if not split.is_paired:
            return [Step("Wait for more scores, load them, and run:", advice.rebuild)]
        text = f"{MORE_CASES}. To weigh more cases against more repeats:"
        return [Step(text, advice.command("plan", "--detect", "0.1"))]
    return [Step("Score both sides on the same inputs, load that, and run:", advice.rebuild)]


def _for_a_pass(reader: Reader, split: Split) -> list[Step]:
    advice, basis = reader.advice, split.row.get("basis")
    if split.earlier is None:
        return [Step(f"Load another {basis} with scores for this rubric, and run:", advice.rebuild)]
    if split.is_shown("judge") and (labels := people.waiting_labels(reader)):
        return labels
    if basis == "release":
        text = "Nothing needs fixing. To hold a build to this decision:"
        return [Step(text, compare_command(advice, split))]
    return [Step("Nothing needs fixing. To watch for alarms:", advice.command("status"))]


def for_comparison(compared: Compared) -> list[Step]:
    """It may be of files that no folder holds, so there need not be a command."""
    contenders = [step for step in compared.steps if step["is_contender"]]
    if unsure := [step["release"] for step in contenders if step["gate"] == "missing_cases"]:
        return [Step(f"Score the cases that {unsure[0]} lacks, and compare again.", "")]
    if compared.candidates[1:] and contenders:
        text = "Choose among the contenders, by the cases below. No candidate clearly beats them."
        if len({step["release"] for step in contenders}) == 1:
            text = "Read the cases that the contender broke, if any, before you choose it."
        return [Step(text, ""), *compared.next_steps]
    if compared.next_steps:
        return compared.next_steps
    if compared.decision == "fail":
        is_measure = compared.worst and compared.worst.get("unit")
        if is_measure or not compared.broken_count:
            return [Step(UNLISTED, "")]
        return [Step("Find what got worse, starting with the cases below.", "")]
    if compared.decision == "pass":
        return [Step("Nothing needs fixing.", "")]
    if compared.gate == "too_few_cases":
        return [Step(f"{MORE_CASES}, and compare again.", "")]
    return [Step("Score both sides on the same test cases and rubrics, and compare again.", "")]
