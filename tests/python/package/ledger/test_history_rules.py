"""Single events in the life of a source, each an app, and the exceptions to keeping gone rows."""

import pandas as pd
import pytest
from harness import ledgers
from harness.scenario import JAN, Scenario, row, rows, verdicts

DAYS = [f"2026-05-{day:02} 12:00:00" for day in range(1, 11)]
APPS = [
    "retention", "old_day", "recent_day", "empty_day", "scores_purged", "tenant", "lone_score",
    "late", "edited", "overwritten", "recent_scores", "replaced",
]  # fmt: skip
MARTS = ["standardised_rates", "input_problems", "judge_shifts", "anchor_flips", "attribution"]


def traffic():
    """Ten days of ten outputs, half of which pass, in every app."""
    s = Scenario()
    for app in APPS:
        s.app(app)
        for day in DAYS:
            ids = s.traffic(day, verdicts(5, 0), "a") + s.traffic(day, verdicts(0, 5), "b")
            if app == "scores_purged" and day <= DAYS[2]:
                s.score(ids, DAYS[-1], verdicts(10, 0), "v2")

    for name, (first, second) in {
        "midnight": ("05-03 23:40", "05-04 00:20"),
        "two_nights": ("05-03 22:00", "05-04 00:20"),
        "daily": ("05-03 23:40", "05-04 23:50"),
    }.items():
        s.app(name, size=10)
        anchors = s.traffic(JAN, verdicts(5, 5))
        s.score(anchors[:5], f"2026-{first}:00", verdicts(5, 0), "v2")
        s.score(anchors[5:], f"2026-{second}:00", verdicts(5, 0), "v2")

    s.app("version", size=10)
    s.score(s.traffic(JAN, verdicts(5, 5)), DAYS[2], verdicts(8, 2), "typo")
    s.app("rescore_time", size=10)
    s.score(s.traffic(JAN, verdicts(5, 5)), DAYS[4], verdicts(8, 2), "v2")
    s.app("rescore_deleted", size=10)
    s.score(s.traffic(JAN, verdicts(5, 5)), DAYS[8], verdicts(8, 2), "v2")

    s.app("repeats", size=600)
    for at in (JAN, DAYS[0]):
        ids = s.traffic(at, [1] * 600, epoch="1")
        s.score(ids, at, [1] * 600, epoch="2")
        s.score(ids, at, [0] * 600, epoch="3")
    s.score(ids, at, [0] * 600, epoch="3")

    s.app("gains_ids")
    s.traffic(DAYS[0], verdicts(5, 5))
    tables = s.tables()
    tables["scores"] = tables["scores"].assign(
        score_id=None, role=None, loaded_at=lambda t: t.scored_at
    )
    return s.anchor_sets, tables


def purge(project, app, condition):
    doomed = f"select output_id from outputs where app = '{app}' and {condition}"
    project.sql(f"delete from scores where output_id in ({doomed})")
    project.sql(f"delete from outputs where output_id in ({doomed})")


def run(project, *flags):
    marts = [f"+judge_anchor__{name}" for name in MARTS]
    done = project.dbt("run", "--select", *marts, *flags) if flags else project.build(*marts)
    return {name: project.mart(name) for name in MARTS} | {"log": ledgers.said(done)}


@pytest.fixture(scope="module")
def story(new_project):
    sets, tables = traffic()
    project = new_project(anchor_sets=sets, stats_engine="sql", as_of="2026-05-11").load(**tables)
    marts = {"first": run(project)}

    purge(
        project,
        "retention",
        "(created_at < '2026-05-03' or created_at < '2026-05-04' and segment = 'a')",
    )
    purge(project, "old_day", "created_at like '2026-05-05%' and segment = 'a'")
    purge(project, "recent_day", "created_at like '2026-05-09%' and segment = 'a'")
    purge(project, "empty_day", "created_at like '2026-05-09%'")
    purge(project, "tenant", "created_at < '2026-05-08' and segment = 'a'")
    project.sql(
        """update scores set score = '1' where rubric = 'tenant' and scored_at < '2026-05-08';
        delete from scores where rubric = 'scores_purged' and scored_at < '2026-05-04';
        delete from scores where rubric = 'lone_score' and score = '0'
            and scored_at like '2026-05-05%';
        delete from scores where rubric = 'recent_scores' and score = '0'
            and scored_at > '2026-05-08';
        update scores set score = '1', scored_at = '2026-05-09 11:00:00'
        where rubric = 'replaced' and score = '0' and scored_at like '2026-05-09%';
        update scores set judge_version = 'v2' where judge_version = 'typo';
        update scores set scored_at = '2026-05-04 23:00:00'
        where rubric = 'rescore_time' and judge_version = 'v2';
        delete from scores where rubric = 'rescore_deleted' and judge_version = 'v2';
        update scores set score = '1', role = 'rescore', scored_at = '2026-05-10 13:00:00'
        where rubric = 'overwritten' and score = '0' and scored_at like '2026-05-09%';
        update scores set score_id = output_id, score = '1' where rubric = 'gains_ids'"""
    )
    marts["run"] = run(project)

    project.settings["scan"] = "recent"
    project.sql(
        """update scores set score = '1' where rubric = 'edited' and scored_at like '2026-05-02%';
        update scores set score = '1', loaded_at = '2026-05-10 18:00:00'
        where rubric = 'late' and scored_at like '2026-05-01%';
        insert into outputs (output_id, created_at, app)
        values ('new', '2026-05-02 20:00:00', 'late');
        insert into scores (output_id, scored_at, score, rubric)
        values ('new', '2026-05-10 20:00:00', '0', 'late')"""
    )
    marts["recent"] = run(project)
    marts["refresh"] = run(project, "--full-refresh")
    project.settings |= {"trust_source_from": "2026-05-03", "excluded_runs": ["2026-05-04"]}
    marts["trust"] = run(project)
    return marts


def may(marts, app):
    found = row(marts["standardised_rates"], app=app, period_start="2026-05-01", metric="pass_rate")
    return found.scored_count, round(found.raw_rate * found.scored_count, 6)


@pytest.mark.parametrize(
    ("app", "after_run", "after_trust"),
    [
        ("retention", (100, 50), (95, 45)),
        ("old_day", (100, 50), (95, 45)),
        ("recent_day", (100, 50), (95, 45)),
        ("recent_scores", (100, 50), (85, 50)),
        ("replaced", (100, 55), (100, 55)),
        ("empty_day", (100, 50), (90, 45)),
        ("lone_score", (100, 50), (95, 50)),
        ("tenant", (100, 85), (75, 60)),
        ("overwritten", (100, 50), (95, 50)),
        ("scores_purged", (100, 50), (100, 55)),
    ],
)
def test_gone_rows_stay_through_a_full_refresh_but_for_the_exceptions(
    story, app, after_run, after_trust
):
    found = [may(story[step], app) for step in ("run", "refresh", "trust")]
    assert found == [after_run, after_run, after_trust]


def test_rows_that_were_kept_are_reported_until_they_go(story):
    def gone(step):
        problems = story[step]["input_problems"]
        problems = problems[problems.problem.str.endswith("gone_from_source")]
        return dict(zip(problems.problem, problems.row_count, strict=True))

    assert gone("first") == {}
    assert gone("run") == {"rows_gone_from_source": 25 + 20 + 35, "scores_gone_from_source": 55}
    assert gone("trust") == {"rows_gone_from_source": 20 + 10, "scores_gone_from_source": 20}


def test_a_recent_scan_finds_what_was_loaded_lately_and_a_full_refresh_the_rest(story):
    assert may(story["recent"], "late") == (101, 55)
    assert may(story["recent"], "edited") == (100, 50)
    assert may(story["refresh"], "edited") == (100, 55)


def runs(marts, app):
    shifts = rows(marts["judge_shifts"], app=app, metric="pass_rate")
    return sorted(zip(shifts.judge_version, shifts.run_id, shifts.pair_count, strict=True))


def test_a_rescore_that_crosses_midnight_is_one_run(story):
    assert runs(story["first"], "midnight") == [("v2", "2026-05-03", 10)]
    for app in ("two_nights", "daily"):
        assert runs(story["first"], app) == [("v2", "2026-05-03", 5), ("v2", "2026-05-04", 5)]
    assert runs(story["trust"], "midnight") == [("v2", "2026-05-03", 5)], "the 4th is excluded"


def test_corrected_rescores_leave_no_twin(story):
    assert runs(story["run"], "version") == [("v2", "2026-05-03", 10)]
    assert len(runs(story["run"], "rescore_time")) == 2, "a corrected key needs trust_source_from"
    assert runs(story["trust"], "rescore_time") == [], "only the excluded date is left"
    assert runs(story["trust"], "rescore_deleted") == [("v2", "2026-05-09", 10)]


def test_a_score_that_gains_an_id_is_the_same_score(story):
    assert may(story["run"], "gains_ids") == (10, 10)


def test_repeats_count_as_their_mean_and_copies_once(story):
    split = row(story["first"]["attribution"], app="repeats")
    assert (split.baseline_rate, split.observed_rate) == pytest.approx((2 / 3, 2 / 3))
    assert (split.baseline_count, split.scored_count) == (600, 600)
    copies = row(story["first"]["input_problems"], problem="duplicate_score", rubric="repeats")
    assert copies.row_count == 600


def test_an_unpinned_set_is_warned_of_on_every_run_with_its_line(story):
    assert "repeats is not pinned" in story["first"]["log"]
    assert 'under its name. Add this line to its entry: digest: "' in story["run"]["log"]


def test_the_frozen_repeat_favours_no_score(new_project):
    sets, tables = traffic()
    project = new_project(anchor_sets=[entry for entry in sets if entry["name"] == "repeats"])
    project.load(**tables).build(ledgers.TO_FREEZE)
    frozen = project.sql(f"select score_number from {ledgers.VERDICTS}").score_number
    assert len(frozen) == 600
    assert frozen.mean() == pytest.approx(2 / 3, abs=0.06)


@pytest.mark.ci_only
def test_views_on_the_marts_survive_runs_on_postgres(new_project):
    project = ledgers.history_project(new_project, "postgres")
    project.dbt("run", "--select", "+judge_anchor__attribution")
    project.sql("create view chart as select observed_rate from judge_anchor__attribution")
    project.sql("alter table judge_anchor__attribution drop column summary")
    project.sql("update scores set score = 'pass' where output_id like 'F%'")
    project.dbt("run", "--full-refresh", "--select", "+judge_anchor__attribution")
    assert list(project.sql("select * from chart").observed_rate) == [1]
    assert "100.0%" in project.mart("attribution").summary[0]


def test_a_label_that_was_just_loaded_can_be_withdrawn_however_old_its_output(new_project):
    s = Scenario()
    s.app("labelled")
    old, _ = (s.traffic(at, verdicts(2, 2)) for at in (JAN, DAYS[-1]))
    labels = pd.DataFrame({"output_id": old, "rubric": "labelled", "score": [1, 1, 0, 0]})
    project = new_project().load(**s.tables(), human_labels=labels)
    project.build("+fct_judge_anchor__labels")
    project.sql("delete from human_labels where score = 0")
    project.build("+fct_judge_anchor__labels")
    assert project.sql("select score from fct_judge_anchor__labels").score.tolist() == [1, 1]
