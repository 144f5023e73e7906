"""What the commands read from a project before they call a judge, and write to it afterwards."""

import collections
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from judge_anchor._engine.project import Project
from judge_anchor._engine.running import check_storing
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._judges.calls import FAILURES, Anchor, anchor_of
from judge_anchor._judges.listener import SILENT, Listener
from judge_anchor._judges.registry import Judge, Registry, digest
from judge_anchor._judges.runs.journal import Journal
from judge_anchor._judges.runs.run import Run
from judge_anchor._package import FORMAT_VERSION
from judge_anchor._store.editing.former_ids import IN_SET
from judge_anchor.errors import BadInput, Unfinished

LEDGER = "ledger_judge_anchor__judge_answers"
ANSWERS = "int_judge_anchor__anchor_answers"
METRICS = "fct_judge_anchor__metrics"
SETS = "fct_judge_anchor__sets"
LIVE_VERSIONS = "int_judge_anchor__live_versions"
JOURNALS = ".judge_anchor/journals"


class Workspace:
    """Builds the anchors, which checks their seals, and one more `model`, and reads them."""

    def __init__(
        self,
        project: Project,
        model: str,
        set_names: Sequence[str] = (),
        listener: Listener = SILENT,
    ) -> None:
        check_storing(project)
        self.listener = listener
        self.project = project
        self._journals = project.dir / JOURNALS
        self._stored: list[Run] = []
        self.settings = project.settings()
        self.judges = Registry(self.settings["judges"], project.dir)
        # A query of the stored answers that count.
        self.latest_readings = project.operation("_print_latest_readings").printed[-1]

        listener.say("Reading the anchors.")
        models = [model, "judge_anchor__judge_versions", "judge_anchor__anchor_items"]
        project.build(" ".join(f"+{name},package:judge_anchor" for name in models))
        with project.warehouse() as warehouse:
            self._ledger = warehouse.relation(LEDGER)
            self._engine = warehouse.engine
            sets = warehouse.query(
                f"select anchor_set, app, status, series, is_retired "
                f"from {warehouse.relation(SETS)}"
            )
            versions = warehouse.mart("judge_versions", "order by rescore_count")
            items = warehouse.mart("anchor_items", "where status = 'intact' and not is_erased")
            frozen = warehouse.query(
                f"select anchor_set, rubric, output_id from {warehouse.relation(ANSWERS)} "
                "where is_frozen and pass_value is not null order by anchor_set, rubric, output_id"
            )
        for warning in erase_from_journals(project):
            listener.say(warning)
        self.versions = {row["judge_version"]: row for row in versions}
        self.ever_live = {row["judge_version"] for row in versions if row["live_count"]}
        self.sets = _chosen(sets, set_names, self.settings["anchor_sets"])
        self.set_names = {row["anchor_set"] for row in self.sets}
        self.frozen = [row for row in frozen if row["anchor_set"] in self.set_names]
        self._whole_sets = self.set_names if set_names else _scored_whole(self.sets, self.frozen)
        self.live = self.read("select * from {} order by version_rank", LIVE_VERSIONS)

        texts = {(item["anchor_set"], item["output_id"]): item for item in items}
        self.anchors: dict[tuple[str, str], Anchor] = {}
        self.sets_with_text: set[str] = set()
        # Of every set, because a run that is resumed may have begun with other flags.
        for row in frozen:
            item = texts[row["anchor_set"], row["output_id"]] | row
            anchor = Anchor(*(item[field.name] for field in fields(Anchor)))
            key = anchor.rubric, anchor.output_id
            if anchor.has_text:
                self.sets_with_text.add(row["anchor_set"])
            if anchor.has_text or key not in self.anchors:
                self.anchors[key] = anchor

    def read(self, query: str, model: str) -> list[Row]:
        """The rows of a query on one model, less those of sets that were not asked for."""
        with self.project.warehouse() as warehouse:
            rows = warehouse.query(query.format(warehouse.relation(model)))
        return [r for r in rows if "anchor_set" not in r or r["anchor_set"] in self.set_names]

    def judge(self, version: str) -> Judge:
        """A version that the user named."""
        if version not in self.versions:
            known = ", ".join(sorted(self.versions))
            raise BadInput(f"The judge {version} is not registered or seen. These are: {known}.")
        return self.judges[version]

    def all_anchors(self, judge: Judge) -> list[Row]:
        """Those of the judge's rubrics: as registered, else where it has been live, else all."""
        live = {row["rubric"] for row in self.live if row["judge_version"] == judge.version}
        rubrics = judge.rubrics or live
        frozen = (row for row in self.frozen if row["anchor_set"] in self._whole_sets)
        return [row for row in frozen if not rubrics or row["rubric"] in rubrics]

    def check_prompt(self, judge: Judge) -> None:
        known = self.versions[judge.version]
        if known["prompt_count"] and judge.prompt_hash not in (None, known["prompt_hash"]):
            raise BadInput(
                f"The prompt of {judge.version} changed, but its name did not. "
                f"{judge.prompt_file} now has the hash {judge.prompt_hash}, and earlier runs or "
                f"prompt_hash have {known['prompt_hash'] or 'several'}. Put the prompt back, and "
                "register the edit as a new version."
            )

    def has_journal(self, judge: Judge, is_candidate: bool) -> bool:
        stem = self._journal_stem(judge, is_candidate)
        return any(stem.parent.glob(f"{stem.name}-*.sqlite"))

    def open_run(
        self,
        judge: Judge,
        is_candidate: bool,
        anchors: Mapping[tuple[str, str], Anchor] | None = None,
        purpose: str | None = None,
    ) -> Run:
        """A run with a `purpose` has a journal of its own."""
        self.release()
        stem = self._journal_stem(judge, purpose or is_candidate)
        return Run(
            judge,
            self.anchors if anchors is None else anchors,
            stem,
            self.settings["as_of"],
            is_candidate,
            self.settings["rubrics"],
        )

    def readings(self, judge: Judge, columns: str, only_trials: bool = False) -> list[Row]:
        """The version's stored answers about the chosen sets' anchors, oldest first."""
        with self.project.warehouse() as warehouse:
            condition = f"judge_version = {warehouse.literal(judge.version)}"
            condition += " and is_candidate" if only_trials else ""
            rows = warehouse.query(
                f"select {columns} from ({self.latest_readings}) as readings where {condition} "
                "order by scored_at, read_at nulls first, run_id"
            )
        anchors = {(row["rubric"], row["output_id"]) for row in self.frozen}
        return [
            row
            for row in rows
            if (row["rubric"], row["output_id"]) in anchors
            and row["run_id"] not in self.settings["excluded_runs"]
        ]

    def append(self, rows: list[Row], ledger: str = LEDGER) -> None:
        """In one transaction, less the outputs that were erased meanwhile."""
        with self.project.warehouse() as warehouse, warehouse.transaction():
            erased = _erased(warehouse)
            kept = (row for row in rows if anchor_of(row["output_id"]) not in erased)
            new_rows = (row | {"format_version": FORMAT_VERSION} for row in kept)
            warehouse.insert(warehouse.relation(ledger), warehouse.columns(ledger), new_rows)

    def store(self, run: Run) -> list[Row]:
        """Appends a finished run. Call it within `finishing`."""
        rows = run.rows()
        with self.project.warehouse() as warehouse:
            run_ids = ", ".join(map(warehouse.literal, {run.id, *(r["run_id"] for r in rows)}))
            found = warehouse.query(
                f"select run_id, rubric, output_id, unscored_reason from {self._ledger} where "
                f"run_id in ({run_ids}) and judge_version = {warehouse.literal(run.judge.version)}"
            )
        # A process killed after its commit leaves a journal of what is already stored. Only a
        # failed call's row is ever followed by another answer.
        stored = set(map(_outcome, found))
        self.append([row for row in rows if not {_outcome(row), _outcome(row, True)} & stored])
        self._stored.append(run)
        self.release()
        self.listener.say(_tally(run, rows))
        return rows

    @contextlib.contextmanager
    def finishing(self) -> Iterator[None]:
        """Keeps the journals of stored runs until the block ends, so that a command which is
        killed or interrupted in it can be repeated with no call."""
        try:
            yield
        except KeyboardInterrupt:
            self._stored.clear()
            raise
        finally:
            while self._stored:
                self._stored.pop().clear()

    def release(self) -> None:
        """Frees a DuckDB file for other processes, which must not wait on a judge."""
        if self._engine == "duckdb":
            self.project.close()

    def _journal_stem(self, judge: Judge, kind: bool | str) -> Path:
        name = digest(self._ledger, judge.version, kind)[:16]
        return self._journals / name


def erase_from_journals(project: Project) -> list[str]:
    """Removes the erased outputs from unfinished runs. Warns of each that it cannot open."""
    if not (paths := sorted((project.dir / JOURNALS).glob("*.sqlite"))):
        return []
    with project.warehouse() as warehouse:
        # A run that began before a rename knows the output by the id of its sealed copy.
        erased = {output_id.rsplit(IN_SET, 1)[0] for output_id in _erased(warehouse)}
    warnings = []
    for path in paths if erased else []:
        try:
            with contextlib.closing(Journal(path)) as journal:
                journal.erase(erased)
        except (BadInput, Unfinished) as error:
            warnings.append(f"{path} may still hold replies about erased outputs. {error}")
    return warnings


def no_text(anchor_set: str) -> str:
    return (
        f"The set {anchor_set} was frozen without text, so there is nothing to show a judge. Score "
        "judge_anchor__rescore_queue with your own job, or add output_text and freeze a new set."
    )


def _chosen(sets: list[Row], names: Sequence[str], declared: list[Row]) -> list[Row]:
    """The sets that were named, or all. The name of a series stands for each of its sets."""
    known = {row["anchor_set"] for row in sets} | {entry["name"] for entry in declared}
    if unknown := set(names) - known:
        raise BadInput(f"{min(unknown)} is not among the anchor sets: {', '.join(sorted(known))}.")
    return [row for row in sets if not names or {row["anchor_set"], row["series"]} & set(names)]


def _scored_whole(sets: list[Row], frozen: list[Row]) -> set[str]:
    """The sets that a judge scores in full when none is named. Those of a series serve where an app
    has no other that is frozen."""
    with_anchors = {row["anchor_set"] for row in frozen}
    active = [row for row in sets if row["anchor_set"] in with_anchors and not row["is_retired"]]
    covered = {row["app"] for row in active if row["series"] is None}
    return {r["anchor_set"] for r in active if r["series"] is None or r["app"] not in covered}


def _erased(warehouse: Warehouse) -> set[str]:
    erasures = warehouse.relation("ledger_judge_anchor__erasures")
    return {row["output_id"] for row in warehouse.query(f"select output_id from {erasures}")}


def _outcome(row: Row, as_answered: bool = False) -> tuple[object, ...]:
    is_answered = as_answered or row["unscored_reason"] not in FAILURES
    return row["run_id"], row["rubric"], row["output_id"], is_answered


def _tally(run: Run, rows: list[Row]) -> str:
    reasons = collections.Counter(row["unscored_reason"] for row in rows)
    counts = [f"{reasons.pop(None, 0):,} scored"]
    counts += [f"{count:,} unscored ({reason})" for reason, count in reasons.most_common()]
    used = [sum(row[f"{side}_tokens"] or 0 for row in rows) for side in ("input", "output")]
    tokens = f" {used[0]:,} input and {used[1]:,} output tokens." if any(used) else ""
    run_ids = ", ".join(sorted({row["run_id"] for row in rows}))
    is_retriable = reasons.keys() & FAILURES and not run.is_candidate
    hint = " rescore --retry-failed asks the failed calls again." if is_retriable else ""
    return f"{run.judge.version}: stored run {run_ids}: {', '.join(counts)}.{tokens}{hint}"
