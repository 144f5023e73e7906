"""The split as a careful analyst would write it in pandas, for the scale benchmark.

It reads only the columns that it needs, keeps repeated text as categories, hashes each id once,
sorts only the scores that share an id, and prints its time and the last month's shifts.
"""

import hashlib
import json
import sys
import time

import duckdb
import pandas as pd

from benchmarks.scale_data import SALT


def live_scores_and_rescores(scores):
    is_repeated = scores.duplicated(["key", "rubric"], keep=False)
    repeated = scores[is_repeated].sort_values("scored_at", kind="stable")
    first = repeated.groupby(["key", "rubric"], sort=False, observed=True)
    first = first[["scored_at", "judge_version"]].transform("first")
    is_live = (repeated.judge_version == first.judge_version) & (
        repeated.scored_at <= first.scored_at + pd.Timedelta(hours=24)
    )
    retried = repeated[is_live].drop_duplicates(["key", "rubric"], keep="last")
    return pd.concat([scores[~is_repeated], retried]), repeated[~is_live]


def split(outputs, scores):
    keys, _ = pd.factorize(pd.concat([outputs.output_id, scores.pop("output_id")]))
    outputs["key"], scores["key"] = keys[: len(outputs)], keys[len(outputs) :]
    live, rescores = live_scores_and_rescores(scores.dropna(subset="score"))
    live = live[["key", "rubric", "score"]].merge(outputs.drop_duplicates("key"), on="key")
    live["month"] = live.created_at.dt.to_period("M")

    january = live[live.month == live.month.min()]
    hashes = [hashlib.sha256(f"{SALT}:{name}".encode()).digest() for name in january.output_id]
    ranked = january.assign(hash=hashes).sort_values("hash")
    places = (ranked.groupby("segment").score.transform("size") * 300 / len(ranked)).round()
    anchors = ranked[ranked.groupby("segment").cumcount() < places]
    pairs = anchors.merge(rescores, on=["key", "rubric"], suffixes=("", "_new"))
    d = (pairs.score_new - pairs.score).groupby(pairs.segment).mean()

    cells = live.groupby(["month", "segment"]).score.agg(["size", "mean"])
    rates = cells["mean"].unstack()
    shares = cells["size"].unstack().apply(lambda sizes: sizes / sizes.sum(), axis="columns")
    w0, p0, w1, p1 = shares.iloc[0], rates.iloc[0], shares.iloc[-1], rates.iloc[-1]
    return {
        "judge_shift": (w0 * d).sum(),
        "mix_shift": ((w1 - w0) * p1).sum(),
        "product_shift": (w0 * (p1 - p0 - d)).sum(),
    }


def main(path, schema):
    start = time.perf_counter()
    with duckdb.connect(path, read_only=True) as database:
        outputs = database.sql(f"select output_id, created_at, segment from {schema}.outputs").df()
        scores = database.sql(f"select * from {schema}.scores").df()
    shifts = split(
        outputs.astype({"segment": "category"}),
        scores.astype({"rubric": "category", "judge_version": "category"}),
    )
    print(json.dumps({"seconds": time.perf_counter() - start, **shifts}))


if __name__ == "__main__":
    main(*sys.argv[1:])
