"""Which of a file's columns is which: as the user named them, or else by their common names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from judge_anchor._read.delivery import Delivery
from judge_anchor._read.inputs import (
    ERROR,
    IGNORE,
    LABELS,
    OUTPUTS,
    RESULTS,
    SAME_AS,
    SCORES,
    SHEET_KEY,
    Field,
    Input,
    find_fields,
    folded,
)
from judge_anchor.errors import BadInput

# In each list an earlier name wins. Stored rows have ids from those before task_id.
CASE_NAMES = "test_case_id test_id case_id sample_id question_id qid example_id item_id"
MORE_CASE_NAMES = (
    "task_id problem_id instance_id scenario_id query_id dataset_item_id dataset_example_id "
    "case test_case"
)
ALSO_KNOWN_AS = {
    "output_id": f"{CASE_NAMES} id trace_id {MORE_CASE_NAMES}",
    "cluster_id": "conversation_id session_id thread_id chat_id dialogue_id dialog_id conv_id",
    "input_text": "user_input input question query prompt inputs",
    "output_text": "response output actual_output model_output completion answer outputs",
    "judge_context": "retrieved_contexts retrieval_context contexts",
    "rubric": "metric metric_name criterion scorer",
    "judge_version": "judge judge_model evaluation_model judge_name judge_llm grader grader_model "
    "grader_name grading_model evaluator_model eval_model scorer_model scoring_model",
    "explanation": "reason reasoning rationale justification",
    "epoch": "repeat repeat_index repetition replicate trial trial_id trial_index rep",
}
TIME_NAMES = "timestamp time datetime date created tstamp"
SCORE_NAMES = "value verdict grade rating result"
LABEL_NAMES = "label human_label human_score"
REASON_ENDINGS = ("reason", "explanation", "justification", "rationale", "reasoning")
ANSWER_ENDINGS = ("response", "output", "answer", "completion")


class Mark(NamedTuple):
    """A column that marks failed calls: by any value, or by those that a `pattern` finds."""

    field: Field
    pattern: str | None = None


class ScoreColumn(NamedTuple):
    """`rubric` is None where the rows name their own, or have the default. A column that holds one
    model's scores is that `release`, with its own `answer`. `failure` marks its failed calls."""

    rubric: str | None
    score: list[Field]
    explanation: list[Field]
    release: str | None = None
    answer: Sequence[Field] = ()
    failure: Sequence[Mark] = ()
    direction: Sequence[Field] = ()


@dataclass
class Memory:
    """What the folder knows of columns before this run, and learns in it."""

    # What the settings and this run's options say of rubrics, as entries of the setting.
    entries: Sequence[Mapping[str, Any]] = ()
    # The last --column for each name. It serves any later file that has such a column.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The column whose scores went to the rubric overall.
    overall_column: str | None = None
    attributes: Sequence[str] = ()
    stored_rubrics: Sequence[str] = ()
    # What this run's files have said so far, by rubric: its direction, and its cells' units.
    directions: dict[str, bool] = field(default_factory=dict)
    cell_units: dict[str, set[str]] = field(default_factory=dict)

    @property
    def declared_rubrics(self) -> list[str]:
        return [str(entry.get("name")) for entry in self.entries]


@dataclass
class Layout:
    header: list[str]
    fields: dict[str, list[Field]] = field(default_factory=dict)
    scores: list[ScoreColumn] = field(default_factory=list)
    # Their name by ours, where nobody said so.
    assumed: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, list[Field]] = field(default_factory=dict)
    # The columns that say how a score was made, by name.
    setup: dict[str, list[Field]] = field(default_factory=dict)
    # The columns that may mark a failed call.
    marks: list[Field] = field(default_factory=list)
    directions: list[Field] = field(default_factory=list)
    ignored: set[int] = field(default_factory=set)
    # The columns that are not to be taken for what their names say, and the table's `parents`.
    unfit: Collection[int] = ()
    parents: Mapping[int, int] = field(default_factory=dict)
    # The names of the score columns that hold a measure.
    measures: set[str] = field(default_factory=set)
    has_chosen_scores: bool = False

    def unused(self) -> list[int]:
        """A column is used once a value inside it is. A reason stays one when it marks failures."""
        groups: list[Sequence[Field]] = [*self.attributes.values(), *self.setup.values()]
        groups += [fields for column, fields in self.fields.items() if column != ERROR]
        groups += [[one] for one in self.fields.get(ERROR, []) if not self.is_reason(one)]
        for c in self.scores:
            groups += [c.score, c.explanation, c.answer, [mark.field for mark in c.failure]]
        groups += [self.marks, self.directions]
        used = {one.position for fields in groups for one in fields} | self.ignored
        used |= {self.parents[n] for n in used if n in self.parents}
        return [n for n, name in enumerate(self.header) if n not in used and name.strip()]

    def unused_values(self) -> list[int]:
        """Without the columns that only hold other values."""
        return [n for n in self.unused() if n not in self.parents.values()]

    def is_reason(self, column: Field) -> bool:
        return folded(self.name([column])).endswith(REASON_ENDINGS)

    def name(self, fields: Sequence[Field]) -> str:
        return ".".join([self.header[fields[0].position].strip(), *fields[0].keys])

    def first_unused(self, names: str, even_unfit: bool = False) -> list[Field]:
        found = (find_fields(self.header, name) for name in names.split())
        for fields in filter(None, found):
            position = fields[0].position
            if position in self.unused() and (even_unfit or position not in self.unfit):
                return fields
        return []

    def beside(self, fields: Sequence[Field], endings: Sequence[str]) -> list[Field]:
        """The unused column that is named for another: tone_reason, for tone or tone_score, and
        tone.reason for tone.value."""
        name = self.name(fields)
        stems = [folded(name), folded(name).removesuffix("score")]
        if fields[0].position in self.parents:
            stems.append(folded(name.rpartition(".")[0]))
        names = " ".join(stem + end for stem in stems if stem for end in endings)
        return self.first_unused(names, even_unfit=True)

    def add_score(self, rubric: str | None, fields: list[Field]) -> None:
        self.scores.append(ScoreColumn(rubric, fields, self.beside(fields, REASON_ENDINGS)))

    def add_release(self, fields: list[Field]) -> None:
        reason, answer = (self.beside(fields, ends) for ends in (REASON_ENDINGS, ANSWER_ENDINGS))
        self.scores.append(ScoreColumn(None, fields, reason, self.name(fields), answer))


def columns_of(kind: Input) -> tuple[str, ...]:
    """Scores and labels also bring what finds their output, and labels the answer that was read."""
    finders = ("release", "input_text") + ((SHEET_KEY, "output_text") if kind is LABELS else ())
    return tuple(dict.fromkeys(kind.columns + (finders if kind in (SCORES, LABELS) else ())))


def renames_for(kind: Input, delivery: Delivery) -> dict[str, str]:
    names = [SCORES.name, OUTPUTS.name] if kind is RESULTS else [kind.name]
    return {c: theirs for name in names for c, theirs in delivery.renames.get(name, {}).items()}


def other_names(columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """By a column's name, the name of the score column that it stands for."""
    return {
        theirs: ours.removeprefix(SAME_AS)
        for ours in columns
        if ours.startswith(SAME_AS)
        for theirs in columns[ours]
    }


def renamed(header: list[str], delivery: Delivery, memory: Memory) -> list[str]:
    names = other_names({**memory.columns, **delivery.columns})
    taken = set(map(folded, header))
    ours = {folded(theirs): name for theirs, name in names.items() if folded(name) not in taken}
    return [ours.get(folded(name), name) for name in header]


def lay_out(
    kind: Input,
    header: list[str],
    delivery: Delivery,
    memory: Memory,
    unfit: Collection[int] = (),
    parents: Mapping[int, int] | None = None,
) -> Layout:
    layout = Layout(header, unfit=unfit, parents=parents or {})
    renames = renames_for(kind, delivery)
    chosen = {**(memory.columns if kind is not LABELS else {}), **delivery.columns}

    def present(names: Sequence[str]) -> list[list[Field]]:
        return [fields for name in names if (fields := find_fields(header, name))]

    left_out = set(map(folded, delivery.columns.get(IGNORE, [])))
    chosen["score"] = [name for name in chosen.get("score", []) if folded(name) not in left_out]
    ignored = present([*memory.columns.get(IGNORE, []), *chosen.get(IGNORE, [])])
    layout.ignored = {one.position for fields in ignored for one in fields}
    releases = present(chosen.pop("release")) if len(chosen.get("release", [])) > 1 else []
    columns = columns_of(kind)
    for column in columns:
        own = [f for f in present([column]) if f[0].position not in {*layout.ignored, *unfit}]
        names = [*chosen.get(column, []), *([renames[column]] if column in renames else [])]
        if found := present(names) + own:
            layout.fields[column] = found[0]
    if kind in (SCORES, RESULTS) and (marks := present(chosen.get(ERROR, []))):
        layout.fields[ERROR] = [fields[0] for fields in marks]

    usual, named = layout.fields.pop("score", None), present(chosen.get("score", []))
    layout.has_chosen_scores = bool(named or "score" in renames)
    # A sheet for people may show the judge's scores beside theirs.
    if kind is LABELS and (label := find_fields(header, renames.get("score", "score"))):
        layout.add_score(None, label)
    elif kind is RESULTS and releases and not usual:
        for fields in releases:
            layout.add_release(fields)
    elif usual:
        if len(named) == 1 and "rubric" not in layout.fields:
            _recognise(layout, ["rubric"], ALSO_KNOWN_AS)
        has_rubrics = len(named) == 1 and "rubric" in layout.fields
        for fields in named:
            layout.add_score(None if has_rubrics else layout.name(fields), fields)
        if not named:
            layout.add_score(None, usual)

    _recognise_all(layout, kind)
    for name in memory.attributes if kind in (OUTPUTS, RESULTS) else ():
        if fields := find_fields(header, name):
            layout.attributes[name] = fields
    return layout


def _recognise_all(layout: Layout, kind: Input) -> None:
    """One column may be both the test case and the id."""
    columns, fields = columns_of(kind), layout.fields
    if kind is LABELS:
        # Beside a label, a column such as `answer` may as well be the right answer.
        columns = tuple(column for column in columns if column != "output_text")
    case = fields.pop("case_id", None)
    named_case = layout.first_unused(f"{CASE_NAMES} {MORE_CASE_NAMES}")
    _recognise(layout, columns, ALSO_KNOWN_AS)
    if "case_id" in columns and (case or named_case):
        fields["case_id"] = case or named_case
        fields.setdefault("output_id", fields["case_id"])
        if not case:
            layout.assumed["case_id"] = layout.name(named_case)
        if fields["output_id"] == fields["case_id"]:
            layout.assumed.pop("output_id", None)
    time = "created_at" if kind is OUTPUTS else "scored_at"
    if time in columns and not fields.keys() & {"created_at", time}:
        _recognise(layout, [time], {time: TIME_NAMES})


def recognise_score(layout: Layout, kind: Input) -> None:
    """Takes the one score from a column with a common name for it."""
    names = f"{LABEL_NAMES} {SCORE_NAMES}" if kind is LABELS else SCORE_NAMES
    if fields := layout.first_unused(names):
        layout.add_score(None, fields)
        layout.assumed["score"] = layout.name(fields)
        if folded(layout.name(fields)) == "value":
            _recognise(layout, ["rubric"], {"rubric": "name"})


def _recognise(layout: Layout, columns: Sequence[str], names: Mapping[str, str]) -> None:
    for column in columns:
        if column not in layout.fields and (fields := layout.first_unused(names.get(column, ""))):
            layout.fields[column] = fields
            layout.assumed[column] = layout.name(fields)


def listed(header: Sequence[str]) -> str:
    return ", ".join(name[:60] for name in header[:60] if name.strip())


def missing_column(kind: Input, column: str, header: Sequence[str], delivery: Delivery) -> BadInput:
    theirs = renames_for(kind, delivery).get(column, column)
    return BadInput(
        f"There is no column {theirs}. The columns are {listed(header)}.\n"
        f"Name the one that holds {column} with --column {column}=<your column>."
    )
