"""Random steps on one folder of made-up results, beside a plain model of what it should hold."""

import contextlib
import dataclasses
import itertools
import os
import pathlib
import random
import shutil
from unittest import mock

import duckdb
import pandas as pd
import pytest

import judge_anchor
from harness import folders
from harness.scenario import assert_same_rows
from judge_anchor._engine.embedded.session import Session

CASES = 40
CONFIG = {
    "as_of": "2026-03-01",
    "attributes": ["topic"],
    "judges": [{"version": "paid", "function": "life_judge:judge"}],
}
JUDGE = """
def judge(item):
    return {"score": len(item["output_text"]) % 2, "explanation": "Paid for " + item["output_text"]}
"""
NOTICES = "select alarm_id from ledger_judge_anchor__notices order by 1"
# Each is a command that writes. Those that add something come first.
STEPS = [
    *("load", "panel", "repeats", "label", "prefer", "rescore_file", "rescore", "replay"),
    *("acknowledge", "gate", "notify"),
    *("correct", "overwrite", "replace", "remove", "rename", "erase", "refuse"),
    *("move", "restore_older", "restore_newer"),
]


class Killed(BaseException):
    pass


@dataclasses.dataclass
class Release:
    """`table` is its file, and the sets hold the ids of its cases."""

    table: pd.DataFrame
    labelled: set = dataclasses.field(default_factory=set)
    rescored: set = dataclasses.field(default_factory=set)
    paid: set = dataclasses.field(default_factory=set)
    tried: set = dataclasses.field(default_factory=set)
    erased: set = dataclasses.field(default_factory=set)


def live_traffic():
    """An app whose scores fall in February, so that there is an alarm to acknowledge."""
    days = ["2026-01-10"] * 300 + [f"2026-02-{day:02}" for day in range(1, 21) for _ in range(25)]
    scores = [int(n % 5 > (0 if day < "2026-02" else 3)) for n, day in enumerate(days)]
    fixed = {"app": "live", "judge_version": "v1"}
    ids = [f"t{n}" for n in range(len(days))]
    return pd.DataFrame({"output_id": ids, "created_at": days, "score": scores, **fixed})


class Life:
    def __init__(self, home, seed):
        self.home, self.random, self.dir = home, random.Random(seed), home / "folder"
        self.numbers = itertools.count(1)
        self.releases, self.verdicts, self.notes, self.secrets = {}, {}, [], []
        # The names that were given up, with the cases that stay erased under each.
        self.free = {}
        self.kill_at, self.export, self.posted = None, None, []

    def begin(self):
        self.releases = {name: Release(self.table(name)) for name in ("prod", "it's old")}
        tables = [release.table for release in self.releases.values()]
        judge_anchor.run([live_traffic(), *tables], config=CONFIG, dir=self.dir, marts=())
        (self.dir / "life_judge.py").write_text(JUDGE)

    def step(self, name, is_killed=False):
        self.kill_at = self.random.random() if is_killed else None
        getattr(self, name)()
        self.check()

    def table(self, name, day=None):
        number = next(self.numbers)
        texts = [f"<answer {number} to {n}>" for n in range(CASES)]
        return pd.DataFrame(
            {
                "id": [f"c{n}" for n in range(CASES)],
                "app": "tests",
                "release": name,
                "created_at": day or pd.Timestamp("2026-01-01") + pd.Timedelta(hours=number),
                "input": [f"Question {n}" for n in range(CASES)],
                "output": texts,
                "topic": texts,
                "explanation": [f"Because of {text}" for text in texts],
                "score": [int(self.random.random() < 0.7) for _ in texts],
                "judge_version": "v1",
            }
        )

    def command(self, function, *arguments, is_resumed=False, **options):
        """Where a kill is due, the folder is put back to how its files lay at some moment of the
        command. It must then hold what it did before, or else all of the change."""

        def call():
            return function(*arguments, **{"dir": self.dir} | options)

        if self.kill_at is None:
            return call()
        before = self.dir.exists() and self.stored()
        with self._killing(), contextlib.suppress(Killed):
            return call()
        shutil.rmtree(self.dir, ignore_errors=True)
        (self.home / "as killed").rename(self.dir)
        if not before or is_resumed or self.stored() == before:
            call()

    @contextlib.contextmanager
    def _killing(self):
        """In one of the first models, or else as one of the first files is put in place."""
        owner, name, most = (
            (Session, "build", 40) if self.kill_at < 0.5 else (pathlib.Path, "replace", 12)
        )
        real, calls = getattr(owner, name), itertools.count()
        fatal, self.kill_at = int(self.kill_at % 0.5 * most), None

        def counted(*arguments):
            if next(calls) == fatal:
                shutil.copytree(self.dir, self.home / "as killed")
                raise Killed
            return real(*arguments)

        with mock.patch.object(owner, name, counted):
            yield

    def run(self, *tables, **options):
        self.command(judge_anchor.run, *tables, marts=(), **options)

    def one(self):
        """A release whose ids are its cases."""
        name = self.random.choice(
            [n for n in sorted(self.releases) if "epoch" not in self.releases[n].table]
        )
        return name, self.releases[name]

    def some(self, release, count):
        return set(self.random.sample(sorted(set(release.table.id)), count))

    def new_name(self):
        return self.free.popitem() if self.free else (f"r{next(self.numbers)}", set())

    def load(self, shaped=lambda table: table):
        name, erased = self.new_name()
        self.run(table := shaped(self.table(name)))
        self.releases[name] = Release(table, erased=erased)

    def panel(self):
        self.load(lambda t: pd.concat([t, t.assign(judge_version="other")], ignore_index=True))

    def repeats(self):
        self.load(lambda t: pd.concat([t.assign(epoch=1), t.assign(epoch=2)], ignore_index=True))

    def label(self):
        name, release = self.one()
        cases = sorted(self.some(release, 20))
        self.run(labels=pd.DataFrame({"output_id": cases, "release": name, "score": 1}))
        release.labelled |= set(cases)

    def rescore_file(self):
        name, release = self.one()
        cases = sorted(self.some(release, 20))
        fixed = {"judge_version": "v2", "role": "rescore", "scored_at": "2026-02-25", "score": 1}
        self.run(scores=pd.DataFrame({"output_id": cases, "release": name, **fixed}))
        release.rescored |= set(cases)

    def prefer(self):
        """Five trials in each order, most of which agree."""
        pair = tuple(sorted(self.random.sample(sorted(self.releases), 2)))
        rows = [
            (f"c{n}", *order, self.random.choice(pair), "tests")
            for n in range(10)
            for order in (pair, pair[::-1]) * 5
        ]
        columns = ["case_id", "first_release", "second_release", "winner", "app"]
        self.run(preferences=pd.DataFrame(rows, columns=columns))
        self.verdicts[frozenset(pair)] = len(rows)

    def frozen(self):
        """Each release's set, oldest first. The newest release has none until another follows."""
        sets = self.query(
            "select release, anchor_set from judge_anchor__anchor_sets "
            "where release is not null and not is_retired order by window_from"
        )
        return [pair for pair in sets if "epoch" not in self.releases[pair[0]].table]

    def rescore(self):
        for name, anchor_set in self.random.sample(sets := self.frozen(), min(1, len(sets))):
            options = {"judge": "paid", "all": True, "anchor_set": anchor_set}
            self.command(judge_anchor.rescore, is_resumed=True, **options)
            release = self.releases[name]
            release.paid |= set(release.table.id) - release.erased

    def gate(self):
        for name, anchor_set in self.frozen()[:1]:
            options = {"judge": "paid", "anchor_set": anchor_set, "rescore": True}
            self.command(judge_anchor.gate, is_resumed=True, **options)
            release = self.releases[name]
            release.tried |= set(release.table.id) - release.erased

    def notify(self):
        with (
            mock.patch.dict(os.environ, JUDGE_ANCHOR_WEBHOOK="http://127.0.0.1/never-called"),
            mock.patch("judge_anchor._notify._post"),
        ):
            judge_anchor.status(self.dir, notify=True)
        self.posted = self.query(NOTICES)
        assert self.posted or self.notes

    def replay(self):
        newest = max(self.releases, key=lambda name: self.releases[name].table.created_at[0])
        for name, anchor_set in [pair for pair in self.frozen() if pair[0] != newest][-1:]:
            options = {"judge": "paid", "anchor_set": anchor_set, "again": True, "is_resumed": True}
            self.command(judge_anchor.replay, lambda text: f"An answer to {text}", **options)
            assert self.query("from ledger_judge_anchor__replay_answers")
            # The judge scores the anchors beside their replays.
            release = self.releases[name]
            release.paid |= set(release.table.id) - release.erased

    def acknowledge(self):
        alarms = "select system_alarm_at from judge_anchor__drift_verdicts where app = 'live'"
        [(raised,)] = self.query(alarms)
        if raised:
            self.notes.append(note := f"Note {next(self.numbers)}")
            self.command(judge_anchor.acknowledge, "product_fixed", at=raised, note=note)

    def correct(self, **options):
        _, release = self.one()
        release.table.loc[:9, "score"] = 1 - release.table.score
        self.run(release.table, **options)

    def overwrite(self):
        self.correct(**{self.random.choice(["overwrite", "replace"]): True})

    def replace(self):
        """A third of the answers are the same as before."""
        name, release = self.one()
        same = release.table[release.table.id.isin(self.some(release, CASES // 3))]
        table = self.table(name, release.table.created_at[0])
        table = pd.concat([same, table[~table.id.isin(same.id)]], ignore_index=True)
        self.run(table, replace=True)
        kept = set(same.id)
        about_answers = (release.labelled, release.rescored, release.paid, release.tried)
        made = (cases & kept for cases in about_answers)
        self.releases[name] = Release(table, *made, release.erased)

    def remove(self):
        if sum("epoch" not in release.table for release in self.releases.values()) < 3:
            self.load()
        name, _ = self.one()
        self.command(judge_anchor.release, "remove", name)
        self.free[name] = self.releases.pop(name).erased
        self.verdicts = {pair: n for pair, n in self.verdicts.items() if name not in pair}

    def rename(self):
        (old, release), (new, _) = self.one(), self.new_name()
        self.command(judge_anchor.release, "rename", old, new)
        release.table = release.table.assign(release=new)
        self.releases[new], self.free[old] = self.releases.pop(old), set()
        self.verdicts = {
            frozenset(new if name == old else name for name in pair): count
            for pair, count in self.verdicts.items()
        }

    def erase(self):
        name, release = self.one()
        [case] = self.some(release, 1)
        options = {"release": name, "reason": "asked"}
        self.command(judge_anchor.erase, case, is_resumed=True, **options)
        release.erased.add(case)
        self.secrets += set(release.table.output[release.table.id == case])

    def refuse(self):
        self.kill_at = None
        with pytest.raises(judge_anchor.BadInput):
            self.run(self.table("bad").assign(score=range(10, 10 + CASES)))

    def move(self):
        self._export()
        shutil.rmtree(self.dir)
        self.command(judge_anchor.restore, self.export)
        (self.dir / "life_judge.py").write_text(JUDGE)

    def _changes(self):
        """Those that a restore neither undoes nor lacks."""
        kill_at, self.kill_at = self.kill_at, None
        for name in (self.random.choice(["label", "rescore", "rename"]), "erase"):
            getattr(self, name)()
        self.kill_at = kill_at

    def restore_older(self):
        self._export()
        self._changes()
        self.command(judge_anchor.restore, self.export, is_resumed=True)

    def restore_newer(self):
        older = shutil.copytree(self.dir, self.home / "older")
        self._changes()
        self._export()
        shutil.rmtree(self.dir)
        older.rename(self.dir)
        self.command(judge_anchor.restore, self.export, is_resumed=True)

    def _export(self):
        self.export = self.home / "export"
        shutil.rmtree(self.export, ignore_errors=True)
        judge_anchor.export(self.export, dir=self.dir)

    def query(self, sql, *values):
        with duckdb.connect(self.dir / "warehouse.duckdb") as db:
            return db.execute(sql, values).fetchall()

    def stored(self):
        """Opening the folder finishes a change that was whole."""
        judge_anchor.release("list", dir=self.dir)
        tables = ("outputs", "scores", "human_labels", "preferences")
        rows = [self.query(f"select sum(hash(t)) from files.{name} as t") for name in tables]
        return rows, (self.dir / "dbt_project.yml").read_text()

    def check(self):
        self._check_rows()
        assert not self.posted or self.query(NOTICES) == self.posted
        statuses = self.query("select distinct status from judge_anchor__anchor_sets")
        assert statuses == [("intact",)]
        self._export()
        shutil.rmtree(copy := self.home / "restored", ignore_errors=True)
        judge_anchor.restore(self.export, dir=copy)
        folders.assert_same_tables(*(folders.tables(f, "judge_anchor__") for f in (copy, self.dir)))
        for place in (self.dir, self.export, copy):
            assert folders.holding(place, self.secrets) == []

    def _check_rows(self):
        def by_id(cases):
            return {f"{name}:{case}" for name, one in self.releases.items() for case in cases(one)}

        def found(query):
            return {output_id for (output_id,) in self.query(query)}

        expected = {
            f"{name}:{row.id}": (None, None)
            if row.id in release.erased
            else (row.output, row.topic)
            for name, release in self.releases.items()
            for row in release.table.itertuples()
        }
        outputs = self.query(
            "select output_id, output_text, topic from files.outputs "
            "where app = 'tests' and not contains(output_id, '#')"
        )
        assert sorted(outputs) == sorted((key, *texts) for key, texts in expected.items())
        # Without its text, only its time says whether an answer is still the same.
        erased = by_id(lambda release: release.erased)
        labelled = found("select output_id from files.human_labels")
        assert labelled - erased == by_id(lambda release: release.labelled) - erased
        rescored = found("select output_id from files.scores where role = 'rescore'")
        assert rescored - erased == by_id(lambda release: release.rescored) - erased
        paid = found(
            "select output_id from ledger_judge_anchor__judge_answers inner join files.outputs "
            "using (output_id) where explanation = 'Paid for ' || output_text"
        )
        assert paid == by_id(lambda release: release.paid | release.tried) - erased
        counted = found(
            "select output_id from fct_judge_anchor__rescores where judge_version = 'paid'"
        )
        frozen = tuple(f"{name}:" for name, _ in self.frozen())
        anchors = {output_id for output_id in expected if output_id.startswith(frozen)} - erased
        assert counted & anchors == paid & anchors
        pairs = self.query("select first_release, second_release from files.preferences")
        assert pd.Series(map(frozenset, pairs)).value_counts().to_dict() == self.verdicts
        assert found("select note from judge_anchor__drift_history") - {None} == set(self.notes)

    def check_against_a_fresh_folder(self):
        tables = [release.table for release in self.releases.values()]
        fresh = judge_anchor.run(tables, config=CONFIG, dir=self.home / "fresh")
        found = judge_anchor.open(self.dir)
        rates = ["label", "rubric", "observed_rate", "scored_count"]
        steps = (one.changes.query("basis == 'release'")[rates] for one in (found, fresh))
        assert_same_rows(*steps)


def live(home, seed, steps):
    """Every other step is killed, and tried again."""
    life = Life(home, seed)
    life.begin()
    for number, name in enumerate(steps, seed):
        print(name, "(killed)" if number % 2 else "")
        life.step(name, is_killed=number % 2)
    life.check_against_a_fresh_folder()
