-- One row per app, rubric, release and test case.
select
    app,
    rubric,
    label as release,
    case_key as case_id,
    segment,
    trial_count,
    pass_count,
    score_value as mean_score,
    {{ judge_anchor._cast_as("case pass_count when trial_count then 'passes' when 0 then 'fails' else 'flaky' end", 'text') }} as stability
from ({{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}) as case_sums
where basis = 'release' and is_case and not {{ judge_anchor._is_measure() }}
