"""What to do about a verdict or a missing estimate, with each command and setting filled in."""

import datetime as dt
import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings import acknowledging

NEEDS = "int_judge_anchor__replay_needs"
SEGMENTS_FILLED_IN = 10
CLOSINGS = {
    "product_fixed": "Once it is fixed, close the alarm.",
    "product_accepted": "Or accept the lower level as the new baseline.",
    "judge_changed": "If the judge is right now, accept its new level.",
    "judge_fixed": "Or put the old judge back, and close the alarm.",
    "unscored_fixed": "Once answers are scored again, close the alarm.",
    "unscored_accepted": "Or accept the higher share of unscored answers.",
}
CHECK_GAIN = "A judge can favour one release. To check the gain, have people label in this page:"
PAGE = ("--output", "labels.html", "--count", "120")


class Step(NamedTuple):
    """`code` is a command for a shell, or with `is_setting` lines for dbt_project.yml."""

    text: str
    code: str
    is_setting: bool = False


class Advice:
    def __init__(
        self, project: Project, warehouse: Warehouse, period: dt.date | None = None
    ) -> None:
        """`period` is the one that the reader chose."""
        self._project = project
        self._warehouse = warehouse
        self._acknowledged = project.settings()["acknowledgements"]
        self._period = ("--period", str(period)) if period else ()
        self.rebuild = self.run() if project.is_own else project.dbt_command("run")
        self.label_sheet = self.command("label", "--output", "labels.csv", "--count", "100")

    def run(self, *words: str) -> str:
        return " ".join(["judge-anchor run", *words, self._project.flags("--dir")])

    def command(self, *words: str) -> str:
        flags = self._project.flags().removeprefix("--project-dir . ")
        return f"judge-anchor {shlex.join(words)} {flags}".removesuffix(" --project-dir .")

    def report(self, *words: str) -> str:
        return self.command("report", *words, *self._period)

    def for_verdict(self, alike: list[Row], with_judge: bool = True) -> list[Step]:
        """`alike` are the rows of drift_verdicts that share a verdict, in one set and rubric.
        `with_judge` is false where another verdict's steps already deal with the judge."""
        row, steps = alike[0], []
        rescore = self.command("rescore", "--anchor-set", row["anchor_set"])
        if row["verdict"] in ("pending", "inconclusive") or row["status"] == "judge_unverified":
            steps.append(Step("Have the live judge score the anchors again.", rescore))
        if row["verdict"] in ("system", "both", "inconclusive"):
            steps += self._for_product(alike[:SEGMENTS_FILLED_IN])
        if row["verdict"] == "judge" or (row["verdict"] == "both" and with_judge):
            steps += self._for_judge(row)
        if unscored := [one for one in alike if one.get("unscored_alarm_at")]:
            steps.append(Step("See which answers could not be read.", self.command("report")))
            steps += self._closing(
                unscored[:SEGMENTS_FILLED_IN], "unscored_fixed", "unscored_accepted"
            )
        if row["status"] == "stale":
            steps.append(Step("Load the newest scores, and build again.", self.rebuild))
        return steps

    def for_answer(self, answer: Row) -> list[Step]:
        """For a row of attribution or changes."""
        status = answer["status"]
        if status == "tampered":
            test = self._project.dbt_command("test --select package:judge_anchor")
            find = Step("Find how the anchors differ from their seal or their pinned digest.", test)
            repair = self.command("restore", "--repair", "FOLDER")
            put_back = Step("Put back an export of the set.", repair)
            return [put_back] if self._project.is_own else [find, put_back]
        has_moved = answer["finding"] in ("rose", "fell")
        if has_moved and answer["evidence"] == "same_days" and answer.get("basis") == "release":
            return self._for_split(answer)
        if answer["is_lead"] and answer["anchor_set"] and (text := self._why_replay(answer)):
            return [Step(text, self.command("replay", "--output", "replay.csv"))]
        if answer.get("basis") == "release" and (checking := self.for_gain([answer])):
            return checking
        if status not in ("needs_rescore", "needs_anchors", "judge_unverified"):
            return []
        is_loaded = self._project.is_own and answer.get("basis") == "release"
        if is_loaded and status == "judge_unverified" and answer["judge_versions"] == "unknown":
            return []
        if of_panel := self._for_panel([answer]):
            return of_panel
        finding = (
            "is assumed unchanged" if status == "judge_unverified" else "has not been measured"
        )
        text = (
            f"The judge {finding}. Have it score the anchors again: from your own job, or, "
            "once it is listed in judge_anchor__judges, with this command."
        )
        steps = [Step(text, self.first_rescore(answer))]
        if is_loaded and status == "needs_rescore":
            steps.insert(0, self.for_rescored_file(answer))
        if status == "needs_anchors":
            series = f"judge_anchor__anchor_sets:\n  - {{name: auto, every: {answer['basis']}}}"
            steps.insert(0, Step("Freeze earlier outputs as anchors.", series, True))
        return steps

    def for_rescored_file(self, step: Row) -> Step:
        """For a row of changes in a folder, where the judge's shift is not known."""
        base = step["previous_label"]
        judge = (step.get("missing_versions") or step["judge_versions"]).split(", ")[-1]
        return Step(
            f"Next: have the new judge score the outputs of {base}, and load its answers. "
            "Or declare the judge in --config, and use judge-anchor rescore.",
            self.run(shlex.join(["FILE", "--release", base, "--judge-version", judge])),
        )

    def _for_split(self, answer: Row) -> list[Step]:
        text = "If the traffic was split between the two releases at random, say so."
        if self._project.is_own:
            return [Step(text, self.run("--randomised", "--release", shlex.quote(answer["label"])))]
        return [
            Step(text, f"judge_anchor__randomised_releases: [{json.dumps(answer['label'])}]", True)
        ]

    def _why_replay(self, answer: Row) -> str | None:
        """Today's product cannot answer for a release that was rolled back."""
        has_moved = answer["finding"] in ("rose", "fell")
        first = "To tell the product from its inputs, have it answer the anchors' inputs again."
        if answer.get("basis") != "release":
            return first if has_moved else None
        if not has_moved and answer["evidence"] != "replay" and answer["decision"] == "pass":
            return None
        needs = f"select * from {self._warehouse.relation(NEEDS)}"
        for need in self._warehouse.query(needs) if self._warehouse.exists(NEEDS) else []:
            is_asked = need["reason"] or has_moved
            if is_asked and (need["app"], need["label"]) == (answer["app"], answer["label"]):
                again = "The replay leans one way, and cannot tell. A second one adds to it."
                return again if answer["evidence"] == "replay" else first
        return None

    def for_comparison(self, steps: list[Row]) -> list[Step]:
        text = (
            "To settle it, have the candidate's judge score the outputs of the base, and add those "
            "scores. With the judge in judge_anchor__judges, this does both:"
        )
        waiting = [step for step in steps if step["status"] in ("needs_rescore", "needs_anchors")]
        commands = dict.fromkeys(command for step in waiting for command in self._rescores(step))
        if waiting:
            return self._for_panel(waiting) or [Step(text, command) for command in commands]
        for step in (step for step in steps if step["decision"] == "undecided"):
            if why := self._why_replay(step | {"basis": "release", "label": step["release"]}):
                return [Step(why, self.command("replay", "--output", "replay.csv"))]
        return []

    def _for_panel(self, rows: list[Row]) -> list[Step]:
        """rescore calls one judge at a time, so it cannot stand for an unregistered panel."""
        registered = {judge["version"] for judge in self._project.settings()["judges"]}
        missing = {v for row in rows for v in (row.get("missing_versions") or "").split(", ")}
        for panel in sorted(version for version in missing - registered if " + " in version):
            text = (
                f"The judges {panel} scored at the same time, so they count as one. If one of them "
                "only ran beside the other, give its scores the role shadow. Otherwise have all of "
                "them score the anchors, at one scored_at. Load that, and run:"
            )
            return [Step(text, self.rebuild)]
        return []

    def for_gain(self, steps: list[Row]) -> list[Step]:
        """The page that would check a gain. `steps` are a comparison's, or rows of changes."""
        gain = unchecked_gain(steps)
        if not (gain and self._project.settings()["enable_labels"]):
            return []
        later, earlier = (gain.get(f"{s}release") or gain[f"{s}label"] for s in ("", "previous_"))
        app = ["--app", gain["app"]] if gain["app"] != "default" else []
        return [Step(CHECK_GAIN, self.command("label", later, "--against", earlier, *app, *PAGE))]

    def for_labels(self, sheet: Path, saved: Path | None, compared: Sequence[str] = ()) -> Step:
        """`saved` is the file that a page saves. A table is filled in where it is. Without a
        folder, `compared` are the arguments that compare the files."""
        text = "Next, fill in the column score from the top down, as far as you get. Then"
        if saved:
            text = f"Next, label in a browser as far as you get. Save downloads {saved}. Then"
        if compared:
            words = ["judge-anchor", "compare", *compared, "--labels", str(saved or sheet)]
            return Step(f"{text}:", shlex.join(words))
        if self._project.is_own:
            return Step(f"{text}:", self.run("--labels", shlex.quote(str(saved or sheet))))
        rows = "its rows" if saved else "the filled rows, with their sheet_key,"
        table = f"add {rows} to the table of judge_anchor__human_labels"
        return Step(f"{text} {table}, and:", self.rebuild)

    def for_replay(self, sheet: Path) -> Step:
        text = "Next, fill in today's answers as output_text, and the live judge's scores. Then"
        if self._project.is_own:
            versions = self._warehouse.mart("judge_versions", "where is_live")
            live = [row["judge_version"] for row in versions]
            judge = (
                []
                if live == ["unknown"]
                else ["--judge-version", live[0] if len(live) == 1 else "NAME"]
            )
            return Step(f"{text}:", self.run(shlex.join([str(sheet), *judge])))
        return Step(f"{text} add the rows to your outputs and scores, and:", self.rebuild)

    def first_rescore(self, answer: Row) -> str:
        """Plain `rescore` does only what is due, and nothing is while one judge has scored all."""
        return self._rescores(answer)[-1]

    def _rescores(self, row: Row) -> list[str]:
        """A command for each judge version whose shift the row lacks."""
        versions = row.get("missing_versions") or row["judge_versions"]
        if not versions:
            return [self.command("rescore")]
        of_set = ["--anchor-set", row["anchor_set"]] if row["anchor_set"] else []
        return [
            self.command("rescore", "--judge", version, "--all", *of_set)
            for version in versions.split(", ")
        ]

    def _for_product(self, rows: list[Row]) -> list[Step]:
        text = "Replay the anchors' inputs, which tells the product from its traffic."
        sheet = self.command(
            "replay", "--output", "replay.csv", "--anchor-set", rows[0]["anchor_set"]
        )
        return [Step(text, sheet), *self._closing(rows, "product_fixed", "product_accepted")]

    def _for_judge(self, row: Row) -> list[Step]:
        names = ["--anchor-set", row["anchor_set"], "--rubric", row["rubric"]]
        text = "Read the anchors whose verdict flipped, to see which judge you agree with."
        read = Step(text, self.command("report", "--include-text", *names))
        return [read, *self._closing([row], "judge_changed", "judge_fixed")]

    def _closing(self, rows: list[Row], *reasons: str) -> list[Step]:
        """In a folder, the commands that close these alarms."""
        names = ["--anchor-set", rows[0]["anchor_set"], "--rubric", rows[0]["rubric"]]
        if not reasons[0].startswith("judge"):
            names += [word for row in rows for word in ("--segment", row["segment"])]
        commands = (Step(CLOSINGS[r], self.command("acknowledge", r, *names)) for r in reasons)
        return list(commands) if self._project.is_own else []

    def for_all_alarms(self, rows: list[Row]) -> list[Step]:
        """In a dbt project, the one setting that closes them. A second would replace the first."""
        text = (
            'To close the alarms, keep the entry for each one that is fixed, with "at" as the time '
            "of the fix. To accept a new level, use the entry in the comment below it instead."
        )
        setting = Step(text, acknowledging.block(rows, self._acknowledged), True)
        return [] if self._project.is_own else [setting]


def unchecked_gain(steps: list[Row]) -> Row | None:
    """The largest gain of a release that rests on the judge alone, unless the gate wants more."""
    gains = (
        step
        for step in steps
        if step["finding"] in ("better", "rose") and step["human_shift"] is None
        if not step["unit"] and step.get("basis") != "period"
    )
    is_passed = all(step["decision"] == "pass" for step in steps)
    return max(gains, key=lambda step: step["product_shift"], default=None) if is_passed else None


def for_gain_in_files(
    steps: list[Row], files: Mapping[str, Path], options: Sequence[str]
) -> list[Step]:
    """`options` are those for reading the files."""
    gain = unchecked_gain(steps)
    if not (gain and {gain["release"], gain["previous_release"]} <= files.keys()):
        return []
    later, earlier = str(files[gain["release"]]), str(files[gain["previous_release"]])
    return [
        Step(
            CHECK_GAIN,
            shlex.join(["judge-anchor", "label", later, "--against", earlier, *options, *PAGE]),
        )
    ]


def for_compared_files(
    steps: list[Row], files: Mapping[str, Path], options: Sequence[str]
) -> list[Step]:
    """A comparison of files has no folder and no anchors. `files` are by release, and `options`
    are those that it was given."""
    found = []
    for step in steps:
        if step["status"] not in ("needs_rescore", "needs_anchors") or step["is_by_people"]:
            continue
        base, judge = step["previous_release"], step["judge_versions"]
        text = f"To settle it, have the judge {judge} score the answers of {base} too"
        if {base, step["release"]} <= files.keys():
            again = files[base].with_name(f"rescored_{files[base].name}")
            words = ["compare", str(files[step["release"]]), "--against", str(again), *options]
            text += f". Save them as {again}, laid out like {files[base]}, and run:"
            found.append(Step(text, f"judge-anchor {shlex.join(words)}"))
        else:
            found.append(Step(f"{text}, and compare with those scores.", ""))
    return list(dict.fromkeys(found))
