-- The facts that the monitors read, made straight from simulated items and answers.
create or replace macro day_at(day) as timestamp '2026-01-01' + to_days(cast(day as integer));

create or replace view named_items as
select
    items.* replace ('r' || rubric as rubric, 's' || segment as segment),
    name || '/' || stream as app,
    day < first_day as is_baseline
from items inner join batches using (batch);

create or replace table fct_judge_anchor__sets as
select app as anchor_set, app, day_at(day) as window_from, day_at(day + 1) as window_before,
    true as is_monitored, false as lacks_clusters, 'intact' as status
from named_items
where is_baseline and item = 0
group by all;

create or replace table fct_judge_anchor__baselines as
select app as anchor_set, app, rubric, segment, live as score_value, cheap as cheap_score_value,
    probability as sample_probability, null::bigint as cluster_group, null::double as cluster_count, count(*) as row_count
from named_items
where is_baseline
group by all;

create or replace table fct_judge_anchor__anchors as
select app as anchor_set, app, rubric, segment, segment || '-' || item as output_id,
    null::text as cluster_id, live as score_value, day_at(day) as scored_at
from named_items
where is_baseline and item < (select max(anchor_count) from batches);

create or replace table fct_judge_anchor__pairs as
select
    name || '/' || stream as anchor_set,
    anchor_set as app,
    'r' || rubric as rubric,
    's' || segment as segment,
    's' || segment || '-' || item as output_id,
    'v1' as judge_version,
    null::text as cluster_id,
    'v1' as original_version,
    if(run > 0 and day >= first_day, 'follow_up_', '') || day || '_' || run as run_id,
    day_at(day) + to_minutes(run + 1) as scored_at,
    score as new_score_value,
    true as is_paired,
    false as is_candidate
from answers inner join batches using (batch);

create or replace table fct_judge_anchor__score_counts as
select
    app, rubric, segment,
    day_at(day) as day_start,
    day_at(day) as bucket_start,
    day_at(day) as last_scored_at,
    if(live is null, 'cheap', 'live') as role,
    null::text as problem,
    null::text as cluster_id,
    null::bigint as cluster_group,
    'v1' as judge_version,
    coalesce(live, cheap) as score_value,
    if(live is null, 1, probability) as sample_probability,
    if(live is not null and cheap is not null, 'cheap', null) as paired_judge_version,
    if(live is null, null, cheap) as paired_score_value,
    count(*) as row_count
from named_items
where coalesce(live, cheap) is not null
group by all
union all by name
select app, segment, day_at(day) as day_start, day_at(day) as bucket_start, 'output' as role, count(*) as row_count
from named_items
where rubric = 'r0'
group by all;

create or replace view fct_judge_anchor__daily_sums as
select
    *, 'scored' as reading, false as has_clusters,
    paired_judge_version is not null as is_paired, sample_probability as lowest_probability
from fct_judge_anchor__score_counts;

drop table if exists ledger_judge_anchor__monitor_buckets;

-- No stream has a replay for drift_verdicts to quote.
create or replace table int_judge_anchor__splits (
    comparison_id bigint, metric text, part text, kind text, segment_count bigint
);

create or replace table int_judge_anchor__findings (
    comparison_id bigint, metric text, part text, anchor_set text, rubric text, is_lead boolean, is_about_product boolean,
    evidence text, headline text, replayed_at timestamp, product_shift_se double
);
