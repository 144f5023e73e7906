-- One row per judge version and served model. Candidate runs are left out.
{% set judges = [] %}
{%- for judge in judge_anchor._judges() %}
    {%- do judges.append(dict(judge, parameters=tojson(judge.parameters, sort_keys=true) if judge.parameters else none)) %}
{%- endfor %}
with registry as (
    {{ judge_anchor._literal_rows({
        'version': 'text', 'model': 'text', 'parameters': 'text', 'prompt_file': 'text', 'prompt_hash': 'text',
        'live_from': 'timestamp', 'accepted': 'text',
    }, judges) }}
),

sightings as (
    select judge_version, served_model, role, row_count, first_scored_at, last_scored_at
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role in ('live', 'shadow', 'cheap') and problem is null
    union all
    select judge_version, served_model, 'rescore' as role, 1 as row_count, scored_at as first_scored_at, scored_at as last_scored_at
    from {{ ref('judge_anchor', 'fct_judge_anchor__rescores') }}
    where not is_candidate
),

with_unseen as (
    select * from sightings
    union all
    select version as judge_version, null as served_model, null as role, 0 as row_count, null as first_scored_at, null as last_scored_at
    from registry
    where not exists (
        select 1 from sightings
        where sightings.judge_version = registry.version
    )
),

served as (
    select
        judge_version,
        served_model,
        min(first_scored_at) as first_seen_at,
        max(last_scored_at) as last_seen_at,
        min(case when role = 'live' then first_scored_at end) as first_live_at,
        max(case when role = 'live' then last_scored_at end) as last_live_at,
        {%- for role in ['live', 'rescore'] %}
        {%- set total = "sum(case when role = '" ~ role ~ "' then row_count else 0 end)" %}
        {{ judge_anchor._cast_as(total, 'bigint') }} as {{ role }}_count{{ ',' if not loop.last }}
        {%- endfor %}
    from with_unseen
    group by judge_version, served_model
),

prompt_hashes as (
    select judge_version, prompt_hash
    from {{ ref('judge_anchor', 'ledger_judge_anchor__judge_answers') }}
    where
        not is_candidate and score is not null
        and not {{ judge_anchor._is_among('run_id', judge_anchor.setting('excluded_runs')) }}
    union all
    select registry.version as judge_version, registry.prompt_hash from registry
),

prompts as (
    select
        judge_version,
        min(prompt_hash) as prompt_hash,
        count(distinct prompt_hash) as prompt_count
    from prompt_hashes
    group by judge_version
),

set_facts as (
    select judge_version, anchor_set, true as is_rescored, false as is_live, false as needs_rescore
    from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}
    where not is_frozen and not is_candidate and pass_value is not null
    union distinct
    select judge_version, anchor_set, false as is_rescored, is_live, needs_rescore
    from {{ ref('judge_anchor', 'int_judge_anchor__live_versions') }}
),

by_set as (
    select
        judge_version,
        max(case when is_rescored then anchor_set end) as rescored_set,
        max(case when needs_rescore then anchor_set end) as missing_set,
        count(case when is_live then 1 end) as live_rubric_count
    from set_facts
    group by judge_version, anchor_set
),

coverage as (
    select
        judge_version,
        {{ judge_anchor._sorted_concat('rescored_set', ', ') }} as rescored_sets,
        {{ judge_anchor._sorted_concat('missing_set', ', ') }} as missing_sets,
        sum(live_rubric_count) > 0 as is_live
    from by_set
    group by judge_version
)

select
    served.*,
    coalesce(coverage.is_live, false) as is_live,
    registry.version is not null as is_registered,
    {{ judge_anchor._columns_of('registry', ['model', 'parameters', 'prompt_file', 'live_from', 'accepted']) }},
    case when prompts.prompt_count = 1 then prompts.prompt_hash end as prompt_hash,
    coalesce(prompts.prompt_count, 0) as prompt_count,
    coverage.rescored_sets,
    coverage.missing_sets,
    coverage.rescored_sets is not null and coverage.missing_sets is null as is_rescored
from served
left join registry on served.judge_version = registry.version
left join prompts on served.judge_version = prompts.judge_version
left join coverage on served.judge_version = coverage.judge_version
