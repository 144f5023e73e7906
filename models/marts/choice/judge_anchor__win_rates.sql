-- One row per app, rubric, judge version, release and the release that it was held against.
select {{ judge_anchor._win_columns() }}
from ({{ judge_anchor._with_win_findings(
    'select * from ' ~ ref('judge_anchor', 'int_judge_anchor__win_rates'), 'app, release, against'
) }}) as found
