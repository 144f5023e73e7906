"""The one list of what a folder holds. Export, restore, replace, rename, remove and erase go by it.

A test holds it to a real folder, so a new table or column must be given its place here."""

from dataclasses import dataclass

from judge_anchor._read.inputs import TEXTS

SCHEMA = "files"
RUBRIC = "coalesce(rubric, 'overall')"
# Whether a stored score is a second opinion: it says so, or it follows another judge's.
IS_RESCORE = f"""coalesce(lower(role) = 'rescore', (
    scored_at > min(scored_at) over (partition by output_id, {RUBRIC})
    and judge_version is distinct from first(judge_version) over (
        partition by output_id, {RUBRIC} order by scored_at, judge_version
    )
), false)"""


@dataclass(frozen=True)
class Table:
    """A table, with its columns by what they hold."""

    name: str
    # Ids of outputs. A row goes with any of them when that is renamed, removed or erased.
    ids: tuple[str, ...] = ()
    # Names of the releases that the row belongs to, and columns that may only mention one.
    releases: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    # What an erasure empties. It empties `scores` too, where they are prose.
    texts: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    # A restore adds the rows that agree with none of the folder's on these expressions.
    identity: tuple[str, ...] = ()
    # Which rows people or a paid judge made about an answer. They stay as long as it does.
    outlasts_reload: str = "false"


OUTPUTS = Table(
    f"{SCHEMA}.outputs",
    ids=("output_id", "replay_of"),
    releases=("release",),
    # The columns of the user's attributes are texts as well.
    texts=(*TEXTS, "attribute_values", "case_hint"),
    identity=("output_id",),
)
SCORES = Table(
    f"{SCHEMA}.scores",
    ids=("output_id",),
    texts=("explanation",),
    scores=("score",),
    identity=(
        "output_id",
        RUBRIC,
        f"if({IS_RESCORE}, concat_ws('|', judge_version, run_id, scored_at), null)",
        f"if({IS_RESCORE}, null, lower(coalesce(role, 'live')))",
    ),
    outlasts_reload=IS_RESCORE,
)
LABELS = Table(
    f"{SCHEMA}.human_labels",
    ids=("output_id",),
    scores=("score",),
    identity=("output_id", RUBRIC, "labeller", "picked_as"),
    outlasts_reload="true",
)
PREFERENCES = Table(
    f"{SCHEMA}.preferences",
    releases=("first_release", "second_release"),
    mentions=("winner",),
    identity=("app", "rubric", "judge_version", "case_id", "first_release", "second_release"),
)
# For each renamed output, an id that it had, and each set that is sealed under that id. The set is
# empty in the row that only records the id.
FORMER_IDS = Table(f"{SCHEMA}.former_ids", identity=("output_id", "other_id", "anchor_set"))
# The rows that users gave.
ROWS = (OUTPUTS, SCORES, LABELS, PREFERENCES)
STORED = (*ROWS, FORMER_IDS)


def _ledger(name: str) -> str:
    return f"ledger_judge_anchor__{name}"


# The package exports, restores and erases its own ledgers. These are sealed, and keep their ids.
ITEMS = Table(_ledger("anchor_items"), ids=("output_id",), texts=TEXTS)
VERDICTS = Table(_ledger("anchor_verdicts"), ids=("output_id",), scores=("score_label",))
SEALS = Table(_ledger("anchor_seals"))
# These are about an output's answer, and move with it when it is renamed.
ERASURES = Table(_ledger("erasures"), ids=("output_id",))
JUDGE_ANSWERS = Table(
    _ledger("judge_answers"), ids=("output_id",), texts=("raw_answer", "explanation")
)
REPLAY_ANSWERS = Table(
    _ledger("replay_answers"),
    ids=("replay_of",),
    releases=("release",),
    texts=("output_text", "failure"),
)
FOLLOWING = (
    ERASURES,
    JUDGE_ANSWERS,
    REPLAY_ANSWERS,
    Table(_ledger("anchor_explanations"), ids=("output_id",), texts=("explanation",)),
    Table(_ledger("anchor_attributes"), ids=("output_id",), texts=("attribute_value",)),
)
# The history holds no text, and the next build brings it up to date with the rows.
HISTORY = tuple(
    Table(_ledger(name), ids=("output_id",)) for name in ("outputs", "scores", "human_labels")
)
LEDGERS = (ITEMS, VERDICTS, SEALS, *FOLLOWING, *HISTORY)
