"""What is done to dbt projects, and what each event does to a frozen set.

Every event starts from the same frozen project. It ends either with the same digest and
attribution, or with a failure that says what to do.
"""

import copy
import functools
import shutil

import pandas as pd
import pytest
import yaml
from harness import ledgers
from harness.ledgers import ATTRIBUTE, BASELINES, FREEZE, ITEMS, SEALS, VERDICTS, said
from harness.overlap import held_runs

from judge_anchor import BadInput
from judge_anchor._engine.engine import Invocation

SEALED = [ITEMS, VERDICTS, BASELINES]
CI = ["--target", "ci", "--target-path", "target_ci"]
SAMPLE = ["--sample", "{start: '2026-01-10', end: '2026-01-12'}"]


def digests(project):
    return list(project.sql(f"select digest from {SEALS}").digest)


def fails(project, *args):
    return project.dbt(*args, check=False)


def saved_state(project):
    return ["--state", str(project.dir / "state")]


def unfrozen(project, *flags):
    """Drops the ledgers, and makes them again with nothing in them."""
    ledgers.drop_ledgers(project)
    project.dbt("run", *FREEZE, *flags)
    assert not digests(project)


def full_refresh(project):
    project.sql("delete from outputs")
    project.dbt("run", "--full-refresh", *FREEZE)


def top_level_full_refresh(project):
    project.config = {"models": {"+full_refresh": True}}
    project.sql("delete from outputs")
    project.dbt("run", *FREEZE)


def top_level_materialized(project):
    project.config = {"models": {"+materialized": "table"}}
    return fails(project, "run", "--select", ITEMS)


def first_run_sampled(project):
    unfrozen(project, *SAMPLE)


def first_run_empty(project):
    unfrozen(project, "--empty")


def later_build_empty(project):
    project.settings["anchor_sets"][0]["digest"] = digests(project)[0]
    project.dbt("build", "--empty", *FREEZE, "--indirect-selection", "buildable")
    project.sql("delete from outputs")


def retry_of_a_sampled_run(project):
    ledgers.drop_ledgers(project)
    project.sql(f"create view {ITEMS} as select 1 as one")
    assert not fails(project, "run", *FREEZE, *SAMPLE).success
    project.sql(f"drop view {ITEMS}")
    assert project.dbt("retry").statuses == {ITEMS: "success"}
    assert not digests(project)


def retry_of_a_failed_freeze(project):
    ledgers.drop_ledgers(project)
    project.sql(f"create table {SEALS} (size bigint check (size < 0))")
    assert fails(project, "run", *FREEZE).statuses[ITEMS] == "error"
    assert not any(ledgers.ledger_rows(project).get(table) for table in SEALED)
    project.sql(f"create table empty_seals as select * from {SEALS}; drop table {SEALS}")
    project.sql(f"alter table empty_seals rename to {SEALS}")
    project.dbt("retry")
    assert digests(project)


def blocked_freezes(project, count):
    """Starts runs, and holds them back until the first has written all but its seal."""
    ledgers.drop_ledgers(project)
    project.dbt("run", *FREEZE, "--exclude", ITEMS)
    hold = f"lock table {SEALS} in share mode"
    return held_runs(project, hold, "--select", ITEMS, count=count)


def two_runs_at_once(project):
    with blocked_freezes(project, 2) as runs:
        pass
    assert [run.returncode for run in runs] == [0, 0]


def killed_freeze(project):
    with blocked_freezes(project, 1) as (run,):
        run.kill()
    assert not any(ledgers.ledger_rows(project).get(table) for table in [*SEALED, SEALS])


def upstream_enum_dropped(project):
    ledgers.drop_ledgers(project)
    project.sql("drop view stg_judge_anchor__outputs")
    project.sql("create type topic as enum ('billing', 'shipping')")
    project.sql("alter table outputs alter segment type topic using cast(segment as topic)")
    project.dbt("run", *FREEZE)
    project.sql("drop type topic cascade")
    project.load(**ledgers.history())


def clone_then_run(project):
    project.dbt("clone", *saved_state(project), *CI, "--select", ITEMS)
    return fails(project, "run", *CI, "--select", ITEMS)


def clone_with_full_refresh(project):
    return fails(project, "clone", *saved_state(project), "--full-refresh", "--select", ITEMS)


def retry_of_that_clone(project):
    assert not clone_with_full_refresh(project).success
    return fails(project, "retry")


def pin_then_change_the_source(project):
    project.settings["anchor_sets"][0]["digest"] = digests(project)[0]
    project.sql("update outputs set output_text = 'other' where output_id = 'J07'")


def ledgers_dropped_with_a_pin_and_other_data(project):
    pin_then_change_the_source(project)
    ledgers.drop_ledgers(project)
    done = fails(project, "build", *FREEZE, "--indirect-selection", "buildable")
    assert not digests(project)
    project.load(**ledgers.history()).build(ledgers.TO_ATTRIBUTE)
    return done


def source_edited(project):
    project.sql("update outputs set output_text = 'x', segment = 'x' where output_id like 'J%'")


def source_overwritten(project):
    project.sql("update scores set score = 'pass' where scored_at < '2026-02-01'")


def source_purged(project):
    project.sql("delete from outputs where output_id like 'J%'")
    project.sql("delete from scores where output_id like 'J%'")


def changed(**keys):
    def event(project):
        project.settings["anchor_sets"][0].update(keys)
        with pytest.raises(BadInput) as refusal:
            project.build(ledgers.TO_FREEZE)
        return Invocation(success=False, errors=[str(refusal.value)])

    return event


def set_removed_and_put_back(project):
    sets, project.settings["anchor_sets"] = project.settings["anchor_sets"], []
    project.dbt("run", "--select", ITEMS, "fct_judge_anchor__sets", "judge_anchor__anchor_sets")
    assert project.mart("anchor_sets").empty
    project.settings["anchor_sets"] = sets
    source_purged(project)


def package_downgraded(project):
    versions = "ledger_judge_anchor__versions"
    project.sql(f"insert into {versions} (format_version) values (99)")
    done = fails(project, "run", *FREEZE)
    project.sql(f"drop trigger if exists judge_anchor__refuse_change on {versions}")
    project.sql(f"delete from {versions} where format_version = 99")
    return done


SAME = None
NEW_SET = "add a new set under another name"
# Each event, and either SAME or what its failure must say.
EVENTS = {
    "full_refresh": (full_refresh, SAME),
    "first_run_sampled": (first_run_sampled, SAME),
    "first_run_empty": (first_run_empty, SAME),
    "retry_of_a_sampled_run": (retry_of_a_sampled_run, SAME),
    "retry_of_a_failed_freeze": (retry_of_a_failed_freeze, SAME),
    "two_runs_at_once": (two_runs_at_once, SAME),
    "killed_freeze": (killed_freeze, SAME),
    "upstream_enum_dropped": (upstream_enum_dropped, SAME),
    "clone_then_run": (clone_then_run, "Drop the ledger_judge_anchor__* views"),
    "clone_with_full_refresh": (clone_with_full_refresh, "Add --exclude package:judge_anchor"),
    "retry_of_that_clone": (retry_of_that_clone, "Add --exclude package:judge_anchor"),
    "source_edited": (source_edited, SAME),
    "source_overwritten": (source_overwritten, SAME),
    "source_purged": (source_purged, SAME),
    "package_downgraded": (package_downgraded, "Upgrade the judge_anchor package"),
    # These change the project's settings, so dbt parses it again.
    "top_level_full_refresh": (top_level_full_refresh, SAME),
    "top_level_materialized": (top_level_materialized, "+materialized: judge_anchor_ledger"),
    "later_build_empty": (later_build_empty, SAME),
    "ledgers_dropped_with_a_pin": (ledgers_dropped_with_a_pin_and_other_data, "not the pinned set"),
    "set_removed_and_put_back": (set_removed_and_put_back, SAME),
    "window_changed": (changed(before="2026-01-20"), NEW_SET),
    "size_changed": (changed(size=30), NEW_SET),
    "salt_changed": (changed(salt="pepper"), NEW_SET),
    "set_too_large": (changed(name="huge", size=100_001), "at most 100000"),
    "minimums_too_large": (changed(name="tiny", size=3), "Raise size, lower min_per_segment"),
}
POSTGRES_ONLY = {"two_runs_at_once", "killed_freeze", "upstream_enum_dropped"}
# What these do rests on the engine's transactions, views or triggers. The rest is dbt's alone.
BOTH_ENGINES = {"full_refresh", "retry_of_a_failed_freeze", "clone_then_run", "package_downgraded"}
QUICK = {"source_purged", "top_level_materialized", "clone_with_full_refresh"}
CASES = [
    *(
        pytest.param("duckdb", name, marks=[] if name in QUICK else [pytest.mark.ci_only])
        for name in EVENTS
        if name not in POSTGRES_ONLY
    ),
    *(
        pytest.param("postgres", name, marks=pytest.mark.ci_only)
        for name in sorted(POSTGRES_ONLY | BOTH_ENGINES)
    ),
]


@pytest.fixture(scope="module")
def frozen(new_project):
    return functools.cache(functools.partial(freeze, new_project))


def freeze(new_project, engine):
    project = ledgers.history_project(new_project, engine)
    project.targets["ci"] = {**project.target, "schema": f"{project.schema}_ci"}
    sources = yaml.safe_load((project.dir / "models/sources.yml").read_text())
    sources["sources"][0]["tables"][0]["config"] = {"event_time": "created_at"}
    project.write("models/sources.yml", yaml.safe_dump(sources))
    project.dbt("run", *ATTRIBUTE)
    shutil.copytree(project.dir / "target", project.dir / "state")
    attribution = ledgers.attribution(project)
    assert list(attribution.status) == ["ok"]
    assert digests(project) == [ledgers.DIGEST]
    return project, copy.deepcopy(project.settings), sealed_state(project), attribution


def sealed_state(project):
    return digests(project), [ledgers.rows(project, table) for table in SEALED]


@pytest.mark.parametrize(("engine", "name"), CASES)
def test_no_event_is_silent(frozen, engine, name):
    project, settings, state, attribution = frozen(engine)
    project.settings, project.config = copy.deepcopy(settings), {}
    project.sql(f"drop schema if exists {project.schema}_ci cascade")
    project.sql("delete from outputs; delete from scores")
    project.load(append=True, **ledgers.history())
    event, fix = EVENTS[name]

    done = event(project)
    if fix is SAME:
        project.build(ledgers.TO_ATTRIBUTE)
        assert list(project.mart("anchor_sets").status) == ["intact"]
        pd.testing.assert_frame_equal(ledgers.attribution(project), attribution)
    else:
        assert not done.success
        assert fix in said(done)
    assert sealed_state(project) == state
