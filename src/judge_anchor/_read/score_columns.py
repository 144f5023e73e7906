"""Which columns of a table hold scores, and for which rubrics."""

import re
from collections.abc import Iterable, Sequence

from judge_anchor._read import verdicts
from judge_anchor._read.inputs import LABELS, RESULTS, SCORES, Field, find_fields, folded, words_of
from judge_anchor._read.layout import ANSWER_ENDINGS, Memory, listed, recognise_score
from judge_anchor._read.samples import Contents
from judge_anchor._read.sheet import Sheet
from judge_anchor._read.tools import ragas
from judge_anchor.errors import Question

SCORE_WORDS = re.compile(r"(?i)score|verdict|rating|grade(?!r)|judge?ment|assessment|quality")
# A name that ends in one of these is about something else. With one elsewhere, the values decide.
OTHER_THINGS = (
    "id ids idx index row no number num n k order rank unnamed count length len size words chars "
    "time s temperature top seed step steps turn turns shots weight threshold probability "
    "confidence version build run attempt retries difficulty priority tier fold year "
    "worker shard batch calls"
)
AMOUNTS = "token tokens cost price usd latency duration seconds sec secs ms ttft"
# What people, or the test case, say of an answer, and how it was obtained.
NOT_THE_JUDGES = "human expected reference gold truth target cached flaky"
# After one of those, these still name the same thing. Any other word may name a rubric.
THEIR_VALUES = "label labels answer output response value class choice option truth standard"
COUNTING = "n num number count unnamed max min"
# A count of these is a score, as in n_correct.
MERITS = "score pass passed correct failed wrong quality accuracy"
NO_METRIC = {*f"{OTHER_THINGS} {AMOUNTS} {NOT_THE_JUDGES} error errors label".split()}
PREDICATE = re.compile(r"(is|has|no|on|in|within|under|match\w*|correct|valid|right|follows?) ")
DELIVERY = "cached?|cache hit|retry|retried|stream(ed|ing)?"
HOW_IT_WAS_MADE = re.compile(rf"\b({DELIVERY})$")
OF_THE_CALL = re.compile(rf"\b({DELIVERY}|flaky|model|provider|(finish|stop) reason)$")
FEW_WORDS = 6
# MLflow's table has these two columns for each metric that a judge scores, from 1 to 5.
MLFLOW_METRIC = re.compile(r".+/v\d+/score")
MEASURE = re.compile(
    r"(total )?(latency|duration|elapsed|response time|cost)"
    r"( (?P<unit>ms|s|secs?|seconds|usd|eur))?"
    r"|(total|input|output|prompt|completion) (?P<tokens>tokens)"
)


def find_scores(sheet: Sheet, memory: Memory, is_ragas: bool, reads_measures: bool) -> None:
    """With no column named as the score, a long table has one of a common name, and a wide table
    one for each rubric. `reads_measures` has latency and cost read without being declared."""
    layout = sheet.layout
    is_long = "rubric" in layout.fields or all(map(layout.first_unused, ("name", "value")))
    if not layout.scores and (is_long or sheet.kind is LABELS):
        recognise_score(layout, sheet.kind)
    known = {folded(name) for name in (*memory.declared_rubrics, *memory.stored_rubrics)}
    if sheet.kind is LABELS:
        for position in [] if layout.scores else _by_name(sheet):
            if folded(layout.header[position]) in known:
                layout.add_score(layout.header[position].strip(), [Field(position)])
        return
    sheet.rubrics = ragas.metrics(layout.header, is_ragas)
    measures = [] if is_long else _measures(sheet, memory, known, reads_measures)
    if not layout.scores:
        _wide(sheet, known | set(map(folded, sheet.rubrics)), is_ragas)
    elif not (is_long or layout.has_chosen_scores or layout.scores[0].release):
        for position in _by_name(sheet):
            if folded(layout.header[position]) in known - {"overall"}:
                layout.add_score(layout.header[position].strip(), [Field(position)])
    for position in measures if not any(score.release for score in layout.scores) else ():
        if position in layout.unused():
            layout.add_score(layout.header[position].strip(), [Field(position)])


def _by_name(sheet: Sheet) -> list[int]:
    return sorted(sheet.layout.unused_values(), key=lambda n: folded(sheet.layout.header[n]))


def _measures(sheet: Sheet, memory: Memory, known: set[str], reads_measures: bool) -> list[int]:
    layout, positions = sheet.layout, []
    declared = {folded(str(entry.get("name"))) for entry in memory.entries if entry.get("unit")}
    layout.measures = {name.strip() for name in layout.header if folded(name) in declared}
    for position in _by_name(sheet):
        name = layout.header[position].strip()
        found = MEASURE.fullmatch(words_of(name)) if reads_measures else None
        if found and folded(name) not in known:
            sheet.rubrics[name] = {"unit": found["unit"] or found["tokens"] or "units"}
            layout.measures.add(name)
        positions += [position] if name in layout.measures else []
    return positions


def _wide(sheet: Sheet, known: set[str], is_ragas: bool) -> None:
    """Columns on the default scale are rubrics. Where there is none, so is a lone one on another.
    `known` are the folded names of rubrics."""
    layout, sure, unsure = sheet.layout, [], []
    for position in _by_name(sheet):
        name, contents = layout.header[position], sheet.sample.contents(position)
        is_mlflows = MLFLOW_METRIC.fullmatch(name) and layout.beside(
            [Field(position)], ["justification"]
        )
        if is_mlflows and contents.share(contents.between(1, 5)) == 1:
            sheet.rubrics[name] = {"min": 1, "max": 5}
        is_plausible = position not in layout.unfit and _may_be_metric(name, is_ragas)
        if name.strip() in layout.measures:
            continue
        if (
            folded(name) in known
            or name in sheet.rubrics
            or (is_plausible and contents.is_on_scale)
        ):
            sure.append(Field(position))
        elif is_plausible and may_hold_verdict(name, contents):
            unsure.append(Field(position))
    if is_ragas or (not sure and len(unsure) == 1):
        sure += unsure
    _ask_about_models(sheet, sure)
    for one in sure:
        layout.add_score(layout.name([one]), [one])
    if sure:
        sheet.notes.append(
            f"Read as rubrics: {listed(_names(sheet, sure))}. To choose others, give --column "
            "score=<your column> for each."
        )
    else:
        recognise_score(layout, sheet.kind)


def _may_be_metric(name: str, is_ragas: bool = False) -> bool:
    """Whether it is read without a question. Ragas names some metrics for its references."""
    words = words_of(name)
    if HOW_IT_WAS_MADE.search(words):
        return False
    words = re.sub(r"\breference | reference\b", " ", words) if is_ragas else words
    return "score" in words or NO_METRIC.isdisjoint(words.split())


def may_hold_verdict(name: str, contents: Contents) -> bool:
    """The values decide, unless the name plainly says that they are something else."""
    words = [word for word in words_of(name).split() if not word.isdigit()] or [""]
    if MLFLOW_METRIC.fullmatch(name) and not contents.is_on_scale and "grade_level" in name:
        return False
    if SCORE_WORDS.search(words[-1]) or words[-1] in ("result", "outcome"):
        is_short = 0 < len(contents.counts) <= 10 and max(map(len, contents.counts)) <= 30
        is_numeric = contents.share(contents.numbers) > 0.5 and not contents.is_numbering
        return contents.may_be_score or is_numeric or is_short
    if words[-1] == "flaky" or HOW_IT_WAS_MADE.search(" ".join(words)):
        return False
    if not contents.may_be_score and not contents.tick:
        return False
    firsts = {words[0], *words_of(name.rpartition(".")[2]).split()[:1]}
    theirs = {"ground", *NOT_THE_JUDGES.split()}
    if firsts & theirs and words[-1] in {*theirs, *THEIR_VALUES.split()}:
        return False
    is_marked = contents.is_words or (contents.tick and not contents.numbers)
    if is_marked or (contents.is_binary and PREDICATE.match(" ".join(words))):
        return words[-1] not in ("difficulty", "priority", "confidence")
    if set(words) & {*AMOUNTS.split(), "threshold"}:
        return False
    if words[-1] in ("length", "time") and contents.numbers.keys() <= {*"12345"}:
        return True
    is_other = words[-1] in OTHER_THINGS.split() or bool(firsts & {*COUNTING.split()})
    return not is_other or bool(set(words) & {*MERITS.split()}) or counts_faults(name)


def counts_faults(name: str) -> bool:
    """As num_factual_errors does. An answer passes with none."""
    words = words_of(name).split() or [""]
    is_count = words[0] in ("n", "num", "number", "count") or words[-1] == "count"
    return is_count and verdicts.is_harm(name)


def may_hide_verdict(name: str, contents: Contents) -> bool:
    """Whether it has so few values that a shift in them is worth a question, whatever its name.
    Only a count, or a fact of the call, shifts for plain reasons of its own."""
    words = words_of(name)
    if not contents.counts or max(map(len, contents.counts)) > 30 or OF_THE_CALL.search(words):
        return False
    if contents.is_binary:
        return True
    if words.rpartition(" ")[2] in f"{OTHER_THINGS} {AMOUNTS}".split():
        return False
    if not contents.numbers:
        has_sentence = any(" " in cell and cell[-1] in ".!?" for cell in contents.counts)
        return len(contents.counts) <= FEW_WORDS and not has_sentence
    steps = [cell for cell in contents.between(0, 10) if contents.numbers[cell].is_integer()]
    return contents.share(steps) == 1 and words.partition(" ")[0] not in COUNTING.split()


def _ask_about_models(sheet: Sheet, columns: Sequence[Field]) -> None:
    """Two rubrics score one answer. Columns with an answer each are more likely models."""
    layout = sheet.layout
    models = [one for one in columns if layout.beside([one], ANSWER_ENDINGS)]
    if len(models) > 1 and "output_text" not in layout.fields and sheet.kind is RESULTS:
        names = _names(sheet, models)
        text = (
            f"{sheet.source}: The scores in {listed(names)} each have answers of their own. Are "
            "they releases, with the base first? If they are rubrics, give each as --column score= "
            "instead."
        )
        sheet.questions.append(Question(text, {"columns": {"release": names}}))


def _names(sheet: Sheet, columns: Iterable[Field]) -> list[str]:
    return sorted(sheet.layout.name([one]) for one in columns)


def name_rubrics(sheet: Sheet, memory: Memory, anew: bool) -> None:
    """A column's scores go to the rubric that they went to before, however its name is spelt. The
    rubric overall never passes from one column of a wide table to another. `anew` forgets."""
    layout = sheet.layout
    names = (*memory.declared_rubrics, *(() if anew else memory.stored_rubrics))
    known = {folded(name): name for name in names}
    overall = None if anew else memory.overall_column
    for number, score in enumerate(layout.scores):
        if score.release:
            continue
        name = layout.name(score.score)
        rubric = score.rubric and known.get(folded(name), name)
        if "rubric" in layout.fields or sheet.kind is LABELS:
            pass
        elif folded(name) in ("score", folded(overall or "")):
            rubric = None
        elif overall and (find_fields(layout.header, overall) or folded(name) in known):
            if not rubric:
                sheet.notes.append(
                    f"The scores in {name} are a rubric of that name, because those in {overall} "
                    "are the rubric overall."
                )
            rubric = known.get(folded(name), name)
        if not rubric and "rubric" not in layout.fields and sheet.kind in (SCORES, RESULTS):
            memory.overall_column = name
        if name in sheet.rubrics:
            sheet.rubrics[rubric or "overall"] = sheet.rubrics.pop(name)
        layout.scores[number] = score._replace(rubric=rubric)
