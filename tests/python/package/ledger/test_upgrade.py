"""What each earlier format really wrote in a warehouse opens, and gives the same marts."""

from types import SimpleNamespace

import pandas as pd
import pytest
from harness import ledgers
from harness.ledgers import FREEZE, SEALS, command, said
from harness.releases import FORMAT_1_COMMIT, FORMAT_2_COMMIT, REWORDED, install, release
from harness.scenario import JAN, Scenario, assert_same_rows, row, rows, verdicts

pytestmark = pytest.mark.ci_only

TO_MONITORS = ["--select", "+judge_anchor__drift_verdicts"]
SCORES = "ledger_judge_anchor__scores"
SECRET = "mrs quill"
DAYS = [f"2026-05-{day:02} 12:00:00" for day in range(1, 11)]


def made_up():
    s = Scenario()
    for app in ("whole", "purged"):
        s.app(app, size=40)
        anchors = s.traffic(JAN, verdicts(12, 8), "a", text="x") + s.traffic(JAN, [0.7] * 20, "b")
        s.score(anchors[:1], JAN, [f"The reply is rude to {SECRET}."], rubric="manners")
        s.score(anchors[:20], "2026-05-03 23:40:00", verdicts(15, 5), "v2")
        s.score(anchors[20:], "2026-05-04 00:20:00", [0.8] * 19 + [f"ask {SECRET}"], "v2")
        for day in DAYS:
            ids = s.traffic(day, [1, 1, 0, None], "a", "v2", sample_probability="0.5")
            s.traffic(day, [0.2, 0.9, 7], "b", "v2")
            s.score(ids, day, [1, 0, 0, 1], "v1", role="shadow")
    return s


def marts(project, names):
    return {name: project.sql(f"select * from {name}") for name in names}


def assert_same_marts(project, expected):
    differing = []
    for name, frame in marts(project, expected).items():
        known = frame[frame.monitor != "unscored"] if "monitor" in frame else frame
        before = expected[name]
        if name.endswith("flip_drivers"):
            # The changelog's two changes: a length that barely varies, and a finer status.
            before = before[before.attribute != "length"]
            known = known.replace({"status": {"nothing_to_compare": "too_few_pairs"}})
        try:
            assert_same_rows(known[before.columns], before, REWORDED)
        except AssertionError as error:
            differing.append(f"{name}: {error}")
    assert not differing, "\n".join(differing)


@pytest.fixture(
    scope="module",
    # test_folder_upgrade.py has both formats on DuckDB.
    params=[(FORMAT_1_COMMIT, "postgres"), (FORMAT_2_COMMIT, "postgres")],
    ids="-".join,
)
def story(new_project, request, tmp_path_factory):
    commit, engine = request.param
    s = made_up()
    rubrics = [{"name": "manners"}]
    # May has ended, since an open period's intervals are wider than these releases made them.
    project = new_project(engine, anchor_sets=s.anchor_sets, rubrics=rubrics, as_of="2026-06-15")
    install(project, release(commit)).load(**s.tables()).dbt("run", *TO_MONITORS)
    doomed = """select output_id from outputs where app = 'purged' and (
        created_at < '2026-05-03' or created_at < '2026-05-04' and segment = 'a'
        or created_at like '2026-05-06%' and segment = 'b')"""
    project.sql(f"delete from scores where output_id in ({doomed})")
    project.sql(f"delete from outputs where output_id in ({doomed})")
    names = [name for name in project.dbt("run").statuses if name.startswith("judge_anchor__")]
    seen = SimpleNamespace(project=project, marts=marts(project, names), scenario=s, commit=commit)
    seen.ledgers = ledgers.ledger_rows(project)
    if engine == "postgres":
        project.sql("create view chart as select * from judge_anchor__attribution")

    install(project)
    seen.exports = tmp_path_factory.mktemp("exports")
    exported = command(project, "export", seen.exports / "before")
    assert exported.exit_code == 0, exported.output
    project.build("+ledger_judge_anchor__outputs")  # An upgrade, interrupted.
    project.dbt("build")
    return seen


def test_the_marts_are_the_same_even_where_the_source_was_purged(story):
    assert "rows_gone_from_source" in set(story.marts["judge_anchor__input_problems"].problem)
    assert_same_marts(story.project, story.marts)
    if story.project.engine == "postgres":
        assert len(story.project.sql("select * from chart")) > 0


def test_the_old_ledgers_keep_every_row(story):
    now = ledgers.ledger_rows(story.project)
    for name, held in story.ledgers.items():
        assert all(any(new.startswith(old[:-1]) for new in now[name]) for old in held), name


def test_only_the_tables_of_today_and_format_1s_filled_ledgers_are_left(story, new_project):
    fresh = new_project(**story.project.settings).load(**story.scenario.tables())
    built = set(fresh.build().statuses)
    left = {name for name in ledgers.table_names(story.project) if "judge_anchor__" in name} - built
    kept = ["read_days", "source_rescores", "traffic", "upgraded_days"]
    is_format_1 = story.commit == FORMAT_1_COMMIT
    assert left == {f"ledger_judge_anchor__{name}" for name in kept if is_format_1}
    assert set(ledgers.ledger_rows(fresh)) <= built


def test_an_export_carries_both_the_counts_and_the_rows(story, new_project):
    assert command(story.project, "export", story.exports / "after").exit_code == 0
    fresh = new_project(**story.project.settings)
    fresh.load(**{name: table[:0] for name, table in story.scenario.tables().items()})
    assert command(fresh, "restore", story.exports / "after").exit_code == 0
    fresh.build("+judge_anchor__attribution", "+judge_anchor__judge_shifts")
    names = ["judge_anchor__attribution", "judge_anchor__judge_shifts"]
    assert_same_marts(fresh, {name: story.marts[name] for name in names})


def test_an_export_joins_a_history_that_began_after_the_purge(story, new_project):
    late = new_project(**story.project.settings | {"anchor_sets": []})
    late.load(
        **{name: story.project.sql(f"select * from {name}") for name in ("outputs", "scores")}
    )
    late.build("+fct_judge_anchor__daily_sums")
    late.settings = story.project.settings
    assert command(late, "restore", story.exports / "after").exit_code == 0
    late.build("+judge_anchor__attribution")
    name = "judge_anchor__attribution"
    assert_same_marts(late, {name: story.marts[name]})


def test_corrections_reach_the_days_that_rows_have_taken_over(story):
    project = story.project
    project.sql(
        "update outputs set app = 'moved' where app = 'whole' and created_at like '2026-05-02%'"
    )
    project.sql(
        "update scores set judge_version = 'v3' "
        "where rubric = 'whole' and scored_at like '2026-05-03 23%'"
    )
    project.build("+judge_anchor__attribution", "+judge_anchor__judge_shifts")
    assert row(project.mart("attribution"), app="whole", metric="pass_rate").scored_count == 45
    assert row(project.mart("attribution"), app="purged", metric="pass_rate").scored_count == 50
    shifts = rows(project.mart("judge_shifts"), app="whole", metric="pass_rate")
    assert set(zip(shifts.judge_version, shifts.run_id, strict=True)) == {
        ("v3", "2026-05-03"),
        ("v2", "2026-05-04"),
    }


def test_erasure_reaches_the_prose_that_was_stored(story):
    project = story.project

    def holders():
        names = [name for name in ledgers.table_names(project) if "judge_anchor__" in name]
        return {n for n in names if n[:3] != "stg" and SECRET in "".join(ledgers.rows(project, n))}

    assert (ledgers.VERDICTS if story.commit == FORMAT_1_COMMIT else SCORES) in holders()
    if story.commit == FORMAT_1_COMMIT:
        assert {"ledger_judge_anchor__traffic", ledgers.BASELINES} <= holders()
    for entry in story.scenario.scores:
        if SECRET in (entry["score"] or ""):
            project.operation("erase_output", output_id=entry["output_id"], reason="asked")
    assert not holders()
    project.build()
    assert not holders()
    assert set(project.mart("anchor_sets").status) == {"intact"}


def test_the_old_release_refuses_the_upgraded_ledgers(story):
    done = install(story.project, release(story.commit)).dbt("run", *FREEZE, check=False)
    assert "Upgrade the judge_anchor package" in said(done)


def test_an_old_pin_matches_a_fresh_build_whatever_the_inputs_hold(new_project):
    s = made_up()
    s.app("ties", size=20)
    ids = s.traffic(JAN, verdicts(20, 10)) + s.traffic(JAN, ["1.0000000000000002"])
    s.score(ids[:25], JAN, verdicts(5, 20))
    s.score(ids[25:30], JAN, verdicts(5, 0), "v0")
    tables = s.tables()
    settings = {"anchor_sets": s.anchor_sets, "rubrics": [{"name": "manners"}]}
    old = install(new_project(**settings), release()).load(**tables)
    old.dbt("run", *FREEZE)
    pins = dict(old.sql(f"select anchor_set, digest from {SEALS}").values)

    tables["outputs"] = tables["outputs"].assign(
        release="r1", cluster_id=lambda t: t.output_id.str[:-1].where(t.app != "whole")
    )
    tables["scores"]["score_id"] = pd.RangeIndex(len(tables["scores"]))
    settings["anchor_sets"] = [entry | {"digest": pins[entry["name"]]} for entry in s.anchor_sets]
    new = new_project(**settings).load(**tables)
    new.dbt("build", *FREEZE, "--indirect-selection", "buildable")
    assert dict(new.sql(f"select anchor_set, digest from {SEALS}").values) == pins
