-- One row per comparison of a later slice with an earlier side, which its `kind` names:
--   anchor_set   the sealed baseline of `baseline_set`, for a period
--   period       the last period before it that has scores, if there is one
--   release      its base, if it has one. A rubric that only the base has gets a row too.
{%- set slice = judge_anchor._step_keys() %}
{%- set pairs = judge_anchor._compared().pairs %}
{%- set first_day = judge_anchor._start_of('day', 'candidates.started_at') %}
with slices as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__slices') }}
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where series is null and not is_superseded
),

releases as (
    select app, label, release_number, started_at, has_many_days, is_serving, count(case when is_test_set then 1 end) > 0 as is_test_set
    from slices
    where basis = 'release'
    group by app, label, release_number, started_at, has_many_days, is_serving
),

{% if pairs -%}
links as (
    select {{ judge_anchor._columns_of('slices', slice) }}, pairs.base as previous_label
    from slices
    inner join ({{ judge_anchor._compared_pairs() }}) as pairs
        on slices.basis = 'release' and slices.app = pairs.app and slices.label = pairs.candidate
),

bases as (
    select distinct app, label, previous_label as base from links
),
{%- else -%}
outputs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output' and problem is null and release is not null
),

-- A segment counts as far as the candidate took it over, so that a regional release is held against its region's.
reaches as (
    select
        app, release, segment,
        {{ judge_anchor.safe_ratio('sum(row_count)', 'sum(sum(row_count)) over (partition by app, segment)') }} as share
    from outputs
    group by app, release, segment
),

-- The week ends with the last day that had traffic, so that a holiday hides nothing.
week_before as (
    select weeks.app, weeks.label, others.label as base, others.release_number,
        sum(served.row_count * coalesce(reaches.share, 1e-9)) as output_count, max(served.day_start) as last_day
    from (
        select candidates.app, candidates.label, max(earlier.day_start) as last_day
        from releases as candidates
        inner join (select distinct app, day_start from outputs) as earlier
            on candidates.app = earlier.app and earlier.day_start < {{ first_day }}
        where not candidates.is_test_set and candidates.app in (
            select releases.app from releases
            where releases.has_many_days
        )
        group by candidates.app, candidates.label
    ) as weeks
    inner join outputs as served on weeks.app = served.app
    left join reaches on weeks.app = reaches.app and weeks.label = reaches.release and served.segment = reaches.segment
    inner join releases as others on served.app = others.app and served.release = others.label
    where
        not others.is_test_set and others.has_many_days and others.label <> weeks.label
        and served.day_start <= weeks.last_day and served.day_start > {{ judge_anchor._time_plus('weeks.last_day', -7, 'day') }}
    group by weeks.app, weeks.label, others.label, others.release_number
),

-- On live traffic the base served most in the week before, and was not rolled back to an older release.
-- Of several that served about as much, it is the last to serve, and of those the oldest.
-- Otherwise it is the release before.
bases as (
    select app, label, base from (
        select app, label, base,
            row_number() over (partition by app, label order by is_most desc, last_day desc, release_number asc) as base_rank
        from (
            select app, label, base, release_number, last_day,
                output_count >= 0.8 * max(output_count) over (partition by app, label) as is_most
            from (
                select *, first_value(release_number) over (
                    partition by app, label order by last_day desc, release_number desc rows unbounded preceding
                ) as newest_left
                from week_before
            ) as served
            where release_number <= newest_left
            union all
            select app, label, lag(label) over (partition by app order by release_number) as base, 0 as release_number,
                started_at as last_day, false as is_most
            from releases
        ) as choices
    ) as ranked
    where base_rank = 1
),

links as (
    select {{ judge_anchor._columns_of('slices', slice) }}, coalesce(base.label, last_scored.label) as previous_label
    from slices
    left join bases on slices.basis = 'release' and {{ judge_anchor._same_keys('slices', 'bases', ['app', 'label']) }}
    left join slices as base on {{ judge_anchor._same_keys('slices', 'base', slice[:3]) }} and bases.base = base.label
        and base.scored_count > 0
    left join slices as last_scored
        on {{ judge_anchor._same_keys('slices', 'last_scored', slice[:3]) }} and slices.last_scored_number = last_scored.step_number
),
{%- endif %}

wanted as (
    select {{ slice | join(', ') }}, basis as kind, previous_label, {{ judge_anchor._literal(none) }} as baseline_set from links
    union distinct
    select base.app, base.rubric, base.basis, bases.label, base.basis as kind, base.label as previous_label, null as baseline_set
    from bases
    inner join slices as base on base.basis = 'release' and bases.app = base.app and bases.base = base.label
    where base.scored_count > 0 and not {{ judge_anchor._is_measure('base.rubric') }}
    union distinct
    select {{ judge_anchor._columns_of('links', slice) }}, 'anchor_set' as kind, null as previous_label, sets.anchor_set as baseline_set
    from links
    inner join sets on links.app = sets.app
    where links.basis = 'period' and not {{ judge_anchor._is_measure('links.rubric') }}
),

sides as (
    select
        -- A hash, and not a count, so that tables built by different runs still agree on it.
        {{ judge_anchor._hash_number(judge_anchor._field_hashes(dict.fromkeys([
            'wanted.app', 'wanted.rubric', 'wanted.label', 'wanted.kind', 'wanted.baseline_set',
        ], 'text')), 15) }} as comparison_id,
        {{ judge_anchor._columns_of('wanted', slice + ['kind', 'baseline_set']) }},
        earlier.label as previous_label,
        later.label is null as is_lacking,
        coalesce(later.started_at, candidates.started_at) as started_at,
        {%- for column in ['scored_count', 'unscored_count', 'scored_weight', 'unscored_weight'] %}
        coalesce(later.{{ column }}, 0) as {{ column }},
        {%- endfor %}
        {{ judge_anchor._columns_of('later', [
            'step_number', 'next_started_at', 'span_start', 'span_end', 'judge_versions', 'only_version', 'last_scored_at',
            'newest_release', 'source_pass_rate', 'source_score_rate',
        ]) }},
        {%- for column in ['step_number', 'started_at', 'source_pass_rate', 'source_score_rate'] %}
        earlier.{{ column }} as previous_{{ column }},
        {%- endfor %}
        coalesce(later.has_clusters, earlier.has_clusters) as has_clusters,
        coalesce(not later.is_test_set and not earlier.is_test_set and (later.has_many_days or earlier.has_many_days), false) as is_live,
        coalesce(later.is_serving, candidates.is_serving) as is_serving,
        -- On live traffic the base's side ends with the day on which the candidate began.
        case
            when not later.is_test_set and not earlier.is_test_set and earlier.has_many_days and earlier.first_scored_day <= {{ first_day }}
                then {{ judge_anchor._time_plus(first_day, 1, 'day') }}
        end as previous_cut_at
    from wanted
    left join slices as later on {{ judge_anchor._is_later('wanted', 'later') }}
    left join slices as earlier on {{ judge_anchor._is_earlier('wanted', 'earlier') }} and earlier.scored_count > 0
    left join releases as candidates on wanted.basis = 'release' and {{ judge_anchor._same_keys('wanted', 'candidates', ['app', 'label']) }}
),

live_sums as (
    {{ judge_anchor._live_sums() }}
),

earlier_sums as (
    select sides.comparison_id, sliced.*
    from sides
    inner join ({{ judge_anchor._by_slice('live_sums') }}) as sliced on {{ judge_anchor._is_earlier('sides', 'sliced') }}
    where coalesce(sliced.day_start < sides.previous_cut_at, true)
)

select
    sides.*,
    {%- for column in ['span_start', 'span_end', 'judge_versions', 'only_version', 'scored_count', 'scored_weight', 'unscored_weight'] %}
    earlier.{{ column }} as previous_{{ column }},
    {%- endfor %}
    coalesce(sides.only_version = earlier.only_version, false) as has_one_judge
from sides
left join ({{ judge_anchor._slice_totals('earlier_sums', 'comparison_id') }}) as earlier on sides.comparison_id = earlier.comparison_id
