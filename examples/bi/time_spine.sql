-- One row per day from 2020 to 2039. The semantic layer needs one such model in a project.
select cast(date '2020-01-01' + cast(day_number as int) as date) as date_day
from (select {{ judge_anchor.each_integer(0, 7304) }} as day_number) as days
