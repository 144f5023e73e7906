"""Adds one sheet's rows to the store, with the ids and times that they lack."""

import datetime as dt
import uuid
from pathlib import Path

import duckdb

from judge_anchor._read import cells
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import LABELS, OUTPUTS, RESULTS, SCORES, Input
from judge_anchor._read.layout import Memory, columns_of, listed, missing_column
from judge_anchor._read.sheet import Sheet
from judge_anchor._store import schema
from judge_anchor._store.editing import replacing
from judge_anchor._store.loading import (
    answers,
    dating,
    judge_setups,
    labelled_answers,
    labels,
    output_ids,
    releases,
    replays,
    reused_ids,
    table_judges,
    texts,
    totals,
)
from judge_anchor.errors import Unfinished

# A file's own id holds for one output, as many files number their rows from 1.
SCORE_ID = f"""case
    when score_id is not null then '{schema.STATED}' || md5(json_array(output_id, score_id))
    when epoch is not null or tie is not null then md5(json_array(
        output_id, rubric, scored_at, judge_version, role, run_id, epoch, tie,
        if(epoch is null, score, null)
    ))
end"""


class Appender:
    """The views known_outputs and known_scores hold what is stored and will stay. `releases` has
    the first time of each release whose answers each sheet brought."""

    def __init__(self, db: duckdb.DuckDBPyConnection, delivery: Delivery, memory: Memory) -> None:
        self.db = db
        self.memory = memory
        self.delivery = delivery
        self.load_id = schema.next_load_id(db)
        self.now = dt.datetime.now(dt.UTC).replace(tzinfo=None)
        self.kinds: set[Input] = set()
        self.dated_releases: list[str] = []
        self.dropped: list[str] = []
        self.releases: list[dict[str, dt.datetime]] = []
        for kind in (OUTPUTS, SCORES):
            is_given = delivery.files.get(kind.name) or delivery.files.get(RESULTS.name)
            first = self.load_id if delivery.replace and is_given else 0
            db.execute(f"""
                create or replace temp view known_{kind.name} as
                from {schema.table(kind)} where load_id >= {first}
            """)

    def append(self, sheet: Sheet) -> dict[Input, int]:
        """Gives how many rows of each input the sheet holds."""
        fields = sheet.layout.fields
        if sheet.kind is SCORES:
            sheet.layout.fields = {c: f for c, f in fields.items() if c in columns_of(SCORES)}
        found = {*fields, "created_at", "scored_at", *(["score"] if sheet.layout.scores else [])}
        found |= {"output_id"} if "input_text" in found else set()
        for column in sheet.kind.required:
            if column not in found:
                raise missing_column(sheet.kind, column, sheet.table.header, self.delivery)
        cells.copy_rows(self.db, sheet, self.delivery, self.memory)
        if sheet.kind is LABELS:
            sheet.notes += labels.settle(self.db, sheet)
        self._apply_options(sheet)
        if "replay_of" in fields and sheet.kind in (OUTPUTS, RESULTS):
            replays.find_anchors(self.db)
        if sheet.kind is RESULTS:
            counts = self._results(sheet)
        else:
            counts = {sheet.kind: (self._outputs if sheet.kind is OUTPUTS else self._scores)(sheet)}
        self.db.execute("drop table incoming")
        self.kinds |= {kind for kind, count in counts.items() if count}
        return counts

    def _apply_options(self, sheet: Sheet) -> None:
        """Fills in what the options say of every row, and settles judges' names and ids."""
        fields = sheet.layout.fields
        stated = {"release": None if sheet.run else self.delivery.release}
        if sheet.kind in (SCORES, RESULTS):
            stated["judge_version"] = self.delivery.judge_version
        for column, name in stated.items():
            if name:
                # A tool's reader only infers the judge, and cannot see every change to it.
                rows = "true" if sheet.run else f"{column} is null"
                self.db.execute(f"update incoming set {column} = {quote(name)} where {rows}")
                if self._has(f"{column} <> {quote(name)}"):
                    option = "--" + column.replace("_", "-")
                    sheet.notes.append(f"Rows that name their own {column} keep it over {option}.")
        if sheet.run and not self.delivery.judge_version:
            sheet.notes += judge_setups.settle(self.db, sheet.run)
        elif sheet.layout.setup:
            sheet.notes += table_judges.settle(self.db)
        # A table of scores has no text by which to hash its ids as those of its outputs were.
        is_whole = sheet.kind is RESULTS or fields.get("output_id") == fields.get("input_text")
        output_ids.settle(self.db, [*fields], "true" if is_whole else "release is not null")
        if sheet.kind is not RESULTS and "output_id" not in fields:
            self.db.execute("update incoming set output_id = text_id(input_text)")
            if sheet.kind is OUTPUTS:
                texts.keep_stored_ids(self.db, "input_text")

    def _outputs(self, sheet: Sheet) -> int:
        answers.refuse_hidden_releases(self.db, has_scores=False)
        if self._has("release is not null"):
            self.db.execute("""
                update incoming set case_hint = bare_id(output_id, release)
                where release is not null and case_id is null
            """)
            output_ids.qualify(self.db)
        if self._has("true") and not self._has("created_at is not null"):
            self._date_outputs(sheet)
        self._drop_replaced("incoming", reused_ids.ALWAYS)
        self._note_releases("select release, created_at from incoming where replay_of is null")
        return self._insert(OUTPUTS, "incoming", self._source(sheet), {})

    def _scores(self, sheet: Sheet) -> int:
        output_ids.find_outputs(self.db, self.load_id)
        if sheet.kind is LABELS:
            sheet.notes += labelled_answers.drop_outdated(self.db, sheet)
            self._give_labels_a_rubric(sheet)
            return self._insert(LABELS, "incoming", self._source(sheet), {})
        return self._insert_scores(sheet)

    def _results(self, sheet: Sheet) -> dict[Input, int]:
        db = self.db
        if not sheet.run and totals.drop(db):
            sheet.notes.append(f"The closing row of totals in {sheet.source} was left out.")
        row_count = schema.count(db, "select count(*) from incoming")
        if self._has("replay_of is null"):
            self._name_traffic(sheet)
        else:
            replays.identify(db, self.now)
            answers.gather_outputs(db, keeps_times=True)
        source = self._source(sheet)
        settled = {column: f"settled_{column}" for column in OUTPUTS.stored[1:]}
        # A file that only scores an output again leaves it as the output of its first file.
        brings = f"""(
            from incoming_outputs
            where known_load_id is null or (known_load_id < {self.load_id} and (
                known_source_file = {source}
                or not is_rescored and (not has_borrowed_time or output_text is not null)
            ))
        )"""
        self._insert(OUTPUTS, brings, source, settled)
        counts = {
            OUTPUTS: schema.count(db, "select count(*) from incoming_outputs"),
            SCORES: self._insert_scores(sheet),
        }
        self._check_none_lost(sheet, row_count)
        self._note_releases(f"""
            select settled_release as release, settled_created_at as created_at
            from incoming_outputs
            semi join (from incoming where {dating.IS_LIVE}) using (output_id)
            where not is_rescored and replay_of is null
        """)
        if "human_label" in sheet.layout.fields:
            labelled = "(from incoming where human_label is not null)"
            values = {"score": "human_label", "picked_as": "'override'", "file_row": "null"}
            counts[LABELS] = self._insert(LABELS, labelled, source, values)
        return counts

    def _check_none_lost(self, sheet: Sheet, row_count: int) -> None:
        """Each score that was read is now that of a stored output."""
        stored = (
            f"select count(*) from incoming semi join {schema.table(OUTPUTS)} using (output_id)"
        )
        if (count := schema.count(self.db, stored)) != row_count:
            raise Unfinished(
                f"{sheet.source} has {row_count:,} scores, and {count:,} belong to an answer. "
                "Nothing was stored. Give each row an id, and name it with --column output_id=."
            )

    def _name_traffic(self, sheet: Sheet) -> None:
        db = self.db
        is_timed = self._has("coalesce(created_at, scored_at) is not null")
        is_unnamed = self._name_releases(sheet, is_timed)
        self._name_answers(sheet, is_timed)
        if not is_timed:
            self._date_outputs(sheet)
        answers.gather_outputs(db, keeps_times=sheet.run is not None)
        signs = reused_ids.signs_in_results(db, sheet.layout, is_unnamed)
        if self._drop_replaced("incoming_outputs", signs):
            answers.gather_outputs(db, keeps_times=sheet.run is not None)

    def _drop_replaced(self, new: str, signs: dict[str, str]) -> bool:
        db, load_id = self.db, self.load_id
        is_overwritten = reused_ids.check(db, new, signs, self.delivery.overwrite)
        said = list(replacing.drop_replaced(db, new, load_id, self.delivery.replace))
        if is_overwritten:
            said += replacing.drop_overwritten(db, new, load_id)
        self.dropped += said
        return bool(said)

    def _name_releases(self, sheet: Sheet, is_timed: bool) -> bool:
        """Gives whether their names are a guess."""
        if side := self.delivery.sides.get(sheet.source):
            releases.name_all(self.db, side)
            return False
        if sheet.run:
            releases.name_after_run(self.db, sheet.run, self.delivery.release)
        elif sheet.is_known_shape:
            output_ids.find_outputs(self.db, self.load_id)
        # A row with an output's full id needs no release of its own.
        self.db.execute("""
            update incoming set
                release = known.release,
                cluster_id = known.cluster_id,
                case_hint = known.case_hint,
                case_id = known.case_id
            from (from known_outputs where is_qualified(output_id, release)) as known
            where incoming.output_id = known.output_id
                and coalesce(incoming.release = known.release, true)
                and incoming.cluster_id is null
        """)
        if is_timed or self._has("release is not null") or self._rescores_bare():
            return sheet.run is not None and not (self.delivery.release or sheet.run.release)
        name = releases.name_of_file(sheet.source, self.delivery.files[RESULTS.name])
        self.db.execute(f"update incoming set release = {quote(name)}")
        if not self.delivery.is_compared:
            sheet.notes.append(
                "A file with no release and no times is a release, named after the file. "
                "--release NAME gives another name."
            )
        return True

    def _rescores_bare(self) -> bool:
        """Whether a judge was named for rows that all belong to outputs of no release."""
        strangers = "select count(*) from incoming anti join known_outputs using (output_id)"
        return bool(self.delivery.judge_version) and not schema.count(self.db, strangers)

    def _name_answers(self, sheet: Sheet, is_timed: bool) -> None:
        db, fields = self.db, sheet.layout.fields
        has_ids = "output_id" in fields
        if has_ids and not sheet.run:
            answers.refuse_hidden_releases(db, has_scores=True)
        if unnamed := schema.count(
            db, "select count(distinct position) from incoming where not has_id"
        ):
            answers.identify(db)
        if unnamed and has_ids:
            sheet.notes.append(
                f"{unnamed:,} row(s) of {sheet.source} have no id. Each is an answer all the same, "
                "and its input text, if it has one, is the test case."
            )
        elif unnamed:
            sheet.notes.append(
                "There is no id, so the input text is the test case."
                if "input_text" in fields
                else "There is no id and no input text, so no row pairs with another release's."
            )
        is_comparable = not sheet.run and (has_ids or "input_text" in fields)
        if count := is_comparable and answers.unexplained_repeats(db):
            where = "" if self.delivery.is_compared else ", in a new --dir"
            sheet.notes.append(
                f"{count:,} test case(s) come several times, and were read as repeats. If a column "
                "tells releases or rubrics apart, name it with --column release=<your column> or "
                f"--column rubric=<your column>{where}."
            )
        # Rows with no times and no conversations are a test run, and not live traffic.
        is_test = (not is_timed or bool(self.delivery.sides)) and "cluster_id" not in fields
        answers.number(
            db,
            is_by_epoch=sheet.run is not None,
            is_by_row="(not has_id)" if unnamed else "false",
            is_test=is_test,
        )
        if count:
            answers.keep_equal_repeats(db)
        output_ids.qualify(db)

    def _date_outputs(self, sheet: Sheet) -> None:
        after = self.now + dt.timedelta(milliseconds=len(self.dated_releases))
        stated = [score.release for score in sheet.layout.scores if score.release]
        self.dated_releases += dating.date_outputs(self.db, after, stated)

    def _note_releases(self, outputs: str) -> None:
        query = f"select release, min(created_at) from ({outputs}) group by 1 order by 2, 1"
        self.releases.append(
            {r: time for r, time in self.db.execute(query).fetchall() if r and time}
        )

    def _give_labels_a_rubric(self, sheet: Sheet) -> None:
        rubrics = schema.rubrics(self.db)
        if len(rubrics) == 1:
            self.db.execute(
                f"update incoming set rubric = {quote(rubrics[0])} where rubric is null"
            )
        elif rubrics and "overall" not in rubrics and self._has("rubric is null"):
            sheet.notes.append(
                f"The labels in {sheet.source} name no rubric, so they count for none. Add a "
                f"column rubric, with one of {listed(rubrics)}."
            )

    def _source(self, sheet: Sheet) -> str:
        """What a later file must come from to correct these rows, as SQL. A path that is written
        over for each release is a new source each time, and so is every DataFrame."""
        is_path = isinstance(sheet.source, Path)
        name = quote(Path(str(sheet.source)).resolve() if is_path else uuid.uuid4().hex)
        return f"concat_ws(' @', {name}, release)" if self._has("release is not null") else name

    def _insert_scores(self, sheet: Sheet) -> int:
        if not self._has("scored_at is not null"):
            if count := dating.mark_rescores(self.db):
                sheet.notes.append(
                    f"{count:,} scores in {sheet.source} are by another judge than their output's "
                    "first, and were read as re-scores."
                )
            dating.date_scores(self.db, self.now)
        source = self._source(sheet)
        if self._has("role = 'rescore'"):
            source = f"concat_ws(' @', {source}, if(role = 'rescore', judge_version, null))"
        return self._insert(SCORES, "incoming", source, {"score_id": SCORE_ID})

    def _insert(self, kind: Input, rows: str, source: str, values: dict[str, str]) -> int:
        return schema.count(
            self.db,
            f"""
            insert into {schema.table(kind)} ({", ".join(kind.stored)}, source_file, load_id)
            select {", ".join(values.get(c, c) for c in kind.stored)}, {source}, {self.load_id}
            from {rows}
            """,
        )

    def _has(self, condition: str) -> bool:
        return bool(self.db.execute(f"select 1 from incoming where {condition} limit 1").fetchall())
