-- One row per row of judge_anchor__changes that has a base, and segment.
with findings as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where kind <> 'anchor_set' and previous_label is not null and not is_lacking
),

-- An only segment is not tested a second time: it has the figures of the whole.
segments as (
    select comparison_id, metric, part as segment, case when segment_count > 1 then part else '' end as part
    from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}
    where part <> ''
)

select
    app,
    rubric,
    findings.metric,
    basis,
    label,
    segments.segment,
    previous_label,
    baseline_rate as previous_rate,
    raw_rate as observed_rate,
    product_shift,
    product_shift_se,
    product_shift_lower,
    product_shift_upper,
    evidence,
    finding,
    decision = 'fail' as is_loss,
    headline
from segments
inner join findings on {{ judge_anchor._same_keys('segments', 'findings', ['comparison_id', 'metric', 'part']) }}
