-- One row per declared anchor set, verified against its seal. Every estimate checks this status
-- itself, because dbt run runs no tests.
{%- set seals = ref('judge_anchor', 'ledger_judge_anchor__anchor_seals') %}
with declared as (
    {{ judge_anchor._declared_sets(seals) }}
),

seals as (
    select
        anchor_set,
        {%- for column in ['app', 'window_from', 'window_before', 'digest', 'eligible_count', 'frozen_at'] %}
        min({{ column }}) as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ seals }}
    group by anchor_set
),

breaks as (
    {{ judge_anchor._first_breaks(judge_anchor._declared_seal_breaks()) }}
),

apps as (
    select
        app,
        count(cluster_group) > 0 as has_clusters
    from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
    where app <> ''
    group by app
),

only_app as (
    select case when count(*) = 1 then min(app) else 'default' end as app from apps
),

clustered_sets as (
    select distinct anchor_set from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_baselines') }}
    where cluster_group is not null
),

sets as (
    select
        {{ judge_anchor._columns_of('declared', ['anchor_set', 'series', 'release', 'size']) }},
        {{ judge_anchor._is_superseded('declared.anchor_set') }} as is_superseded,
        declared.is_retired or {{ judge_anchor._is_superseded('declared.anchor_set') }} as is_retired,
        declared.is_monitored and not {{ judge_anchor._is_superseded('declared.anchor_set') }} as is_monitored,
        coalesce(seals.app, declared.app, only_app.app) as app,
        coalesce(declared.window_from, seals.window_from) as window_from,
        coalesce(declared.window_before, seals.window_before) as window_before,
        {{ judge_anchor._columns_of('seals', ['digest', 'eligible_count', 'frozen_at']) }},
        coalesce(apps.has_clusters, false) and clustered_sets.anchor_set is null as lacks_clusters,
        breaks.message as first_break,
        case
            when breaks.message is not null then 'tampered'
            when seals.digest is not null then 'intact'
            when declared.window_before > {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
                then 'waiting'
            else 'too_few_outputs'
        end as status
    from declared
    left join seals on declared.anchor_set = seals.anchor_set
    left join breaks on declared.anchor_set = breaks.anchor_set
    left join apps on seals.app = apps.app
    left join clustered_sets on declared.anchor_set = clustered_sets.anchor_set
    cross join only_app
)

{{ judge_anchor._declared_select('*') }}
from sets
