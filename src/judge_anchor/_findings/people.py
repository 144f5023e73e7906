"""What people's labels add to the answer."""

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.advice import Step
from judge_anchor._findings.reading import Reader, first_remarks
from judge_anchor._findings.splits import rubric_name
from judge_anchor._wording import Quote, percent

ENOUGH_ANCHORS = 40


def remarks(reader: Reader) -> list[str]:
    """For each app and rubric, the newest release that has labels, or else the newest period."""
    if not reader.has("human_rates"):
        return []
    clauses = "where metric = 'pass_rate' and label_count > 0 order by basis, step_number"
    newest = {(row["app"], row["rubric"]): row for row in reader.mart("human_rates", clauses)}
    rows = [newest[key] for key in sorted(newest)]
    said = [f"{rubric_name(row)} in {reader.name_of(row)}: {row['summary']}" for row in rows]
    return first_remarks(said, "human_rates")


def headline(row: Row, quote: Quote = str) -> str:
    """Of a row of human_rates that has an estimate."""
    return (
        f"People would give {quote(row['label'])} {percent(row['human_rate'])} "
        f"({percent(row['human_rate_lower'])} to {percent(row['human_rate_upper'])}), where the "
        f"judge gives {percent(row['judge_rate'])}."
    )


def waiting_labels(reader: Reader) -> list[Step]:
    """The sheet that the open question needs: which judge is closer, or else people's rate."""
    if not (reader.has("label_queue") and reader.has("human_rates")):
        return []
    return for_judges(reader) or _for_rate(reader)


def for_judges(reader: Reader) -> list[Step]:
    """Where versions differ on anchors that nobody has labelled."""
    if not reader.has("judge_candidates"):
        return []
    unsettled = reader.query(f"""
        select anchor_set from {reader.relation("judge_candidates")} where is_contender
        group by anchor_set, rubric
        having count(*) > 1 and max(label_count) < least({ENOUGH_ANCHORS}, max(anchor_count))
            and max(baseline_shift_se) > 0
    """)
    text = "To learn which judge is closer to people, have them label the anchors in this page:"
    words = ["--anchors", "--output", "labels.html", "--count", "100"]
    return [Step(text, reader.advice.command("label", *words))] if unsettled else []


def _for_rate(reader: Reader) -> list[Step]:
    """Where the queue's newest release or period has no rate from people yet."""
    waiting = reader.query(f"""
        select basis, label
        from {reader.relation("label_queue")} as queue
        inner join {reader.relation("human_rates")} as rates using (app, rubric, basis, label)
        where queue.queue_position = 1 and rates.metric = 'pass_rate' and rates.status <> 'ok'
        order by label, basis limit 1
    """)
    if not waiting:
        return []
    label = reader.name_of(waiting[0])
    text = f"To learn what rate people would give {label}, have them fill in this sheet:"
    return [Step(text, reader.advice.label_sheet)]
