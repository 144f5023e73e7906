"""Periods constructed from the public data, in which every judge scored every output."""

import pandas as pd

from harness.data import JANUARY
from harness.scenario import JAN, MAY


class Constructed:
    """Cases as apps. `outputs` and `scores` are those of harness.data.public_data."""

    def __init__(self):
        self.outputs, self.scores, self.anchor_sets = [], [], []

    def case(self, name, scores, january, old_judge, new_judge, may=None, size=None):
        """January under the old judge, re-scored by the new one, which also scores May."""
        judges = {old_judge: JAN} | ({new_judge: MAY} if new_judge != old_judge else {})
        first = self._period(name, "jan", january, JAN, scores, judges)
        if may is not None:
            self._period(name, "may", may, MAY, scores, {new_judge: MAY})
        readable = first[first.score.between(first.scale_min, first.scale_max)]
        size = size or readable.output_id.nunique()
        self.anchor_sets.append({"name": name, "app": name, "size": size, **JANUARY})

    def _period(self, name, prefix, outputs, created_at, scores, judges):
        numbers = pd.RangeIndex(len(outputs)).astype(str)
        outputs = outputs.assign(
            source_id=outputs.output_id, output_id=f"{name}/{prefix}/" + numbers
        )
        self.outputs.append(outputs.assign(app=name, created_at=pd.Timestamp(created_at)))
        answers = []
        for role, (judge, at) in zip(["live", "rescore"], judges.items(), strict=False):
            own = scores[scores.judge == judge].rename(columns={"output_id": "source_id"})
            own = outputs[["output_id", "source_id"]].merge(own, on="source_id")
            answers.append(own.assign(judge_version=judge, role=role, scored_at=pd.Timestamp(at)))
        self.scores += answers
        return answers[0]

    def tables(self):
        outputs = pd.concat(self.outputs, ignore_index=True)
        return {
            "outputs": outputs.astype({"input_text": "string", "output_text": "string"}),
            "scores": pd.concat(self.scores, ignore_index=True),
        }
