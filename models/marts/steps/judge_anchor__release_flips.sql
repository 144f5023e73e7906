-- One row per app, rubric, release and test case whose result differs from the previous release's.
select
    app,
    rubric,
    release,
    cluster_id,
    previous_release,
    segment,
    previous_output_id,
    output_id,
    previous_pass_rate,
    pass_rate,
    rescored_pass_rate,
    previous_mean_score,
    mean_score,
    flip,
    cause,
    case_id,
    flip_rank
from {{ ref('judge_anchor', 'int_judge_anchor__case_flips') }}
where kind = 'release'
