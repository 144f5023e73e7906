"""One made-up scenario with a little of everything, for every engine. Each case is an app."""

import pandas as pd

from harness.data import EXAMPLE_SET, worked_example
from harness.scenario import HOSTILE_NAME, HOSTILE_TEXTS, JAN, MAY, Scenario, verdicts

COLUMNS = {
    "outputs": "output_id created_at app segment input_text output_text release cluster_id "
    "case_id replay_of model",
    "scores": "output_id scored_at score rubric judge_version role explanation",
}


def made_up_cases():
    s = Scenario()
    s.app(HOSTILE_NAME, size=3)
    for text in HOSTILE_TEXTS[:3]:
        s.traffic(JAN, ["Yes"], HOSTILE_NAME, text=text)
    s.traffic("2026-02-01T08:30+09:00", [1], HOSTILE_NAME)
    s.traffic("2026-03-08 02:30:00", [0, "N/A"], HOSTILE_NAME)

    for name, rescored in {"regression": verdicts(160, 40), "strict": verdicts(80, 120)}.items():
        s.app(name, size=200)
        anchors = s.traffic(JAN, verdicts(160, 40))
        s.traffic(MAY, verdicts(100, 200))
        for day in (11, 12, 13):
            s.score(anchors, f"2026-05-{day} 12:00:00", rescored)

    s.app("releases", size=40)
    s.anchor_sets.append({"name": "auto", "app": "releases", "every": "release"})
    first = s.traffic(JAN, verdicts(20, 20))
    s.score(first[:9], JAN, verdicts(0, 9))
    s.score(first, MAY, verdicts(25, 15), "v2", explanation="kinder")
    s.traffic(MAY, verdicts(30, 10), version="v2")
    for number, output in enumerate(s.outputs[-80:]):
        output.update(release=f"r{number // 40}", case_id=f"case{number % 40 // 2}")
        output.update(model=f"m{number % 2}", output_text="x" * number)

    s.app("replayed", size=60)
    anchors = s.traffic(JAN, [*verdicts(30, 20), *[0.25] * 10], text="A private answer")
    s.traffic(MAY, verdicts(90, 10))
    s.traffic(MAY, [*verdicts(15, 35), *[0.25] * 10], text="A private replay")
    for output, anchor in zip(s.outputs[-60:], anchors, strict=True):
        output["replay_of"] = anchor

    # A canary that is worse side by side, its rollback, and then a third release.
    s.app("rollout")
    for day in range(1, 10):
        releases = ["a", "b"] if 3 <= day <= 5 else ["a"] if day <= 7 else ["c"]
        for release in releases:
            scores = verdicts(6, 14) if release == "b" else verdicts(16, 4)
            for hour, half in {9: scores[::2], 15: scores[1::2]}.items():
                s.traffic(f"2026-05-{day:02} {hour:02}:00:00", half)
            for output in s.outputs[-20:]:
                output["release"] = release
    return s


def scenario(*more):
    """The tables, with every column of the outputs and scores as text, and the settings."""
    example, parts = worked_example(), [made_up_cases(), *more]
    tables = {
        name: pd.concat(
            [example[name].astype("string")] + [p.tables()[name].astype("string") for p in parts]
        )
        .reindex(columns=columns.split())
        .astype("string")
        for name, columns in COLUMNS.items()
    }
    labelled = tables["outputs"].query("app == 'releases'")[["output_id"]]
    tables["human_labels"] = labelled.assign(rubric="releases", score=[1, 1, 0, 1] * 20)
    shown = {"first_release": ["r0", "r1"] * 15, "second_release": ["r1", "r0"] * 15}
    tables["preferences"] = pd.DataFrame(shown).assign(
        case_id=lambda rows: rows.index // 2,
        winner=["r1", "first", "tie"] * 10,
        scored_at=pd.Timestamp(MAY),
    )
    anchor_sets = [EXAMPLE_SET | {"app": "default"}, *(s for p in parts for s in p.anchor_sets)]
    return tables, {"anchor_sets": anchor_sets, "as_of": "2026-05-14", "attributes": ["model"]}


def next_day():
    """New rows for every input."""
    s = Scenario()
    s.app("releases")
    ids = s.traffic("2026-05-13 09:00:00", verdicts(3, 1), version="v2")
    for row in s.outputs + s.scores:
        row["output_id"] = f"next-{row['output_id']}"
    tables = {
        name: s.tables()[name].reindex(columns=columns.split()).astype("string")
        for name, columns in COLUMNS.items()
    }
    labelled = tables["outputs"][["output_id"]]
    shown = {"first_release": "r0", "second_release": "r1", "case_id": range(15, 15 + len(ids))}
    return tables | {
        "human_labels": labelled.assign(rubric="releases", score=1),
        "preferences": pd.DataFrame(shown).assign(winner="r1", scored_at=pd.Timestamp(MAY)),
    }
