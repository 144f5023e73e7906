"""One row per anchor set, rubric, metric and period: the segments' terms summed, with intervals.

The twin of models/intermediate/split/int_judge_anchor__period_split.sql.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

PERIOD = ["anchor_set", "rubric", "metric", "period_start"]
RATES = ["raw_rate", "standardised_rate", "judge_adjusted_rate"]
SHIFTS = ["total_shift", "judge_shift", "mix_shift", "product_shift"]


def period_split(segments: pd.DataFrame, alpha: float) -> pd.DataFrame:
    sums = segments.drop(columns="segment").groupby(PERIOD, as_index=False).sum(min_count=1)
    z = special.ndtri(1 - alpha / 2)
    periods = sums[[*PERIOD, "baseline_rate", "unsupported_share"]].astype(
        {"anchor_set": "string", "rubric": "string", "metric": "string"}
    )
    for name in RATES + SHIFTS:
        estimate = sums[name]
        se = np.sqrt(sums[f"{name}_variance"]).where(estimate.notna())
        periods[name] = estimate
        periods[f"{name}_se"] = se
        lowest = np.minimum(estimate, 0 if name in RATES else -1)
        periods[f"{name}_lower"] = np.maximum(estimate - z * se, lowest)
        periods[f"{name}_upper"] = np.minimum(estimate + z * se, np.maximum(estimate, 1))
    return periods


def model(dbt: Any, session: Any) -> pd.DataFrame:
    segments = dbt.ref("judge_anchor", "int_judge_anchor__segment_split_py").df()
    return period_split(segments, alpha=float(dbt.config.meta_get("alpha")))
