"""One row per comparison, sample, metric and segment: its term in each rate and shift.

The twin of models/analysis/split/int_judge_anchor__segment_split.sql. The letters are those
of docs/methods.md.
"""

from typing import Any

import numpy as np
import pandas as pd

SPLIT = ["comparison_id", "sample_name", "is_alone", "metric"]
FEWEST_FOR_OWN_VARIANCE = 2.5


def padded_variance(
    mean: pd.Series, mean_square: pd.Series, size: pd.Series, padding: Any, lowest: int
) -> pd.Series:
    """The sample variance after adding `padding` made-up values at `lowest` and as many at 1."""
    padded_size = size + 2 * padding
    total = size * mean + padding * (1 + lowest)
    squares = size * mean_square + padding * (1 + lowest**2)
    return (squares - total**2 / padded_size).abs() / (padded_size - 1)


def counted(side: str) -> str:
    return "pair" if side == "difference" else side


def segment_split(m: pd.DataFrame) -> pd.DataFrame:
    def in_split(terms: pd.Series) -> pd.Series:
        return terms.groupby([m[key] for key in SPLIT]).transform("sum")

    def pooled(side: str, moment: str) -> pd.Series:
        weight = m[f"{counted(side)}_weight"]
        return in_split(weight * m[f"{side}_{moment}"]) / in_split(weight)

    def pooled_spread(side: str, lowest: int) -> pd.Series:
        size = in_split(m[f"{counted(side)}_size"])
        return padded_variance(pooled(side, "mean"), pooled(side, "square"), size, 1, lowest)

    def spread(side: str, padding: pd.Series, lowest: int = 0) -> pd.Series:
        size = m[f"{counted(side)}_size"]
        own = padded_variance(m[f"{side}_mean"], m[f"{side}_square"], size, padding, lowest)
        return own.mask(has_gaps & (size < FEWEST_FOR_OWN_VARIANCE), pooled_spread(side, lowest))

    def pooling_error(share: pd.Series) -> pd.Series:
        """The segments without pairs all take the pooled d, and so share its error."""
        lent = m.pair_weight / in_split(m.pair_weight) * in_split(share * (m.pair_count == 0))
        share_of_d = (share + lent).where(m.pair_count > 0, 0)
        return share * in_split((share_of_d**2 - share**2) * vd).clip(lower=0)

    def share_error(share: pd.Series, size: pd.Series, rate: pd.Series) -> pd.Series:
        return (share**2 / size * (rate - in_split(share * rate)) ** 2).fillna(0)

    def thinness(share: pd.Series, side: str) -> pd.Series:
        excess = share**2 / m[f"{side}_size"] - share / in_split(m[f"{side}_count"])
        return ((1 - share) ** 2 * excess.clip(lower=0)).fillna(0)

    w0 = m.earlier_weight / in_split(m.earlier_weight)
    w1 = m.later_weight / in_split(m.later_weight)
    is_seen = m.later_mean.notna()
    has_gaps = in_split(~is_seen & m.earlier_mean.notna()) > 0
    e = (w0 * is_seen / in_split(w0 * is_seen)).where(has_gaps, w0 * is_seen)

    pooled_d = pooled("difference", "mean")
    d = m.difference_mean.fillna(pooled_d)
    d = d.mask(m.is_assumed & d.isna(), 0)
    n = m.pair_size.fillna(1)
    p0 = m.earlier_mean.fillna(0)
    rescored = p0 + d.fillna(0)
    p1 = m.later_mean.fillna(rescored + in_split(e * (m.later_mean - rescored)))
    p1 = p1.where(w1.notna())
    comparable_p1 = p1.where(e.notna())

    padding = w0.mask(m.is_alone, 1)
    s1 = spread("later", np.maximum(w1, w0.fillna(0)).mask(m.is_alone, 1))
    s0 = spread("earlier", padding)
    sr = spread("pair", padding).where(m.has_rescore)
    sd = spread("difference", padding, -1).fillna(pooled_spread("difference", -1))
    sd = sd.where(m.has_rescore)

    v0 = (s0 / m.earlier_size).fillna(0)
    v1 = (s1 / m.later_size).fillna(0)
    vd = (sd / n).fillna(0)
    unpaired_part = (1 / n - 1 / m.earlier_size).clip(lower=0)
    vr = (sr.fillna(s0) / m.earlier_size).fillna(0) + (sd * unpaired_part).fillna(0)
    vr = vr.mask(m.is_borrowed, v0 + vd)
    covariance = ((v0 + (sr - sd) / m.earlier_size) / 2).mask(m.is_borrowed | sr.isna(), v0)
    earlier_error = share_error(w0, m.earlier_size, p0)
    vp = v1.where(is_seen, vr)
    w1_error = share_error(w1, m.later_size, p1)
    thin_error = (thinness(w1, "later") + thinness(w0, "earlier")) * vp
    w0_error = share_error(w0, m.earlier_size, p1)
    mix_error = thin_error + w1_error + w0_error
    raw_variance = w1**2 * v1 + w1_error

    keys = m[[*SPLIT, "segment", "earlier_count"]]
    return keys.astype(dict.fromkeys(["sample_name", "metric", "segment"], "string")).assign(
        smaller_size=np.fmin(m.earlier_size, m.later_size),
        pair_size=m.pair_size,
        earlier_mean=m.earlier_mean,
        later_mean=m.later_mean,
        pair_count=m.pair_count.where(m.has_rescore, 0),
        e=e,
        v0=v0,
        v1=v1,
        vr=vr,
        earlier_error=earlier_error,
        rescore_covariance=covariance,
        share=w1,
        earlier_share=w0,
        earlier_rate=w0 * p0,
        later_rate=w1 * p1,
        standardised_rate=w0 * comparable_p1,
        adjusted_rate=w0 * (comparable_p1 - d),
        paired_shift=w0 * d,
        share_shift=(w1 - w0) * comparable_p1,
        unexplained_shift=w0 * (comparable_p1 - p0 - d),
        total_shift=w1 * p1 - w0 * p0,
        unpaired_shift=w1 * p1 - w0 * (p0 + d),
        unsupported_share=w0 * ~(is_seen & ((m.pair_count > 0) | pooled_d.isna())),
        fill_square=(e**2 / m.later_size).where(has_gaps),
        later_rate_variance=raw_variance,
        standardised_rate_variance=e**2 * v1 + (w0 - e) ** 2 * vr,
        adjusted_rate_variance=e**2 * (v1 + vd) + (w0 - e) ** 2 * v0 + pooling_error(e),
        paired_shift_variance=(w0**2 * vd + pooling_error(w0)).where(m.has_rescore),
        share_shift_variance=(w1 - e) ** 2 * v1 + (w0 - e) ** 2 * vr + mix_error,
        unexplained_shift_variance=e**2 * (v1 + vr) + pooling_error(e),
        unpaired_shift_variance=raw_variance + w0**2 * vr + pooling_error(w0) + w0_error,
        total_shift_variance=raw_variance + w0**2 * v0 + earlier_error,
    )


def model(dbt: Any, session: Any) -> pd.DataFrame:
    return segment_split(dbt.ref("judge_anchor", "int_judge_anchor__segment_moments").df())
