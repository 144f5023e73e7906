{# For judge-anchor gate: prints, as JSON, the queries of the shifts, of the flipped anchors, and of
   the shifts from the reference of each candidate and of the judge that it would replace. #}
{% macro _print_gate_queries(comparisons, tolerance) %}
    {% set rows = judge_anchor._literal_rows(
        dict.fromkeys(['anchor_set', 'rubric', 'from_version', 'to_version', 'to_run_id'], 'text'), comparisons) %}
    {% set cell = 'anchor_set, rubric, ' ~ judge_anchor._literal('(reference)') ~ ' as from_version' %}
    {% set candidates %}select {{ cell }}, to_version, to_run_id from ({{ rows }}) as candidates{% endset %}
    {% set incumbents %}
        select distinct {{ cell }}, candidates.from_version as to_version, {{ judge_anchor._literal(none) }} as to_run_id from ({{ rows }}) as candidates
    {% endset %}
    {% do print(tojson({
        'shifts': judge_anchor._with_evidence(judge_anchor._version_shifts(rows), tolerance),
        'flips': 'select * from (' ~ judge_anchor._version_pairs(rows) ~ ') as pairs where from_pass_value <> to_pass_value',
        'restorings': judge_anchor._with_evidence(judge_anchor._version_shifts(candidates, from_reference=true), tolerance),
        'drifts': judge_anchor._with_evidence(judge_anchor._version_shifts(incumbents, from_reference=true), tolerance),
    })) %}
{% endmacro %}


{# One row per set, rubric and anchor: the answer that a judge must give to restore the series. That is
   the frozen verdict, unless a shift was accepted since. Then it is the first answer of the version
   that went live as `accepted`, or of the live judge within the stretch that was acknowledged. #}
{% macro _reference_answers() -%}
    {%- set accepted = judge_anchor._judges() | selectattr('accepted') | map(attribute='version') | list -%}
    with answers as (
        select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}
        where not is_candidate and pass_value is not null
    ),

    versions as (
        select * from {{ ref('judge_anchor', 'int_judge_anchor__live_versions') }}
    ),

    moves as (
        select
            anchor_set, rubric, judge_version, first_scored_at, first_scored_at as moved_at,
            {{ judge_anchor._no_day() }} as level_from, {{ judge_anchor._end_of_time() }} as level_until
        from versions
        where {{ judge_anchor._is_among('judge_version', accepted) }}
        union all
        select
            {{ judge_anchor._columns_of('versions', ['anchor_set', 'rubric', 'judge_version', 'first_scored_at']) }},
            acknowledged_at as moved_at, measured_from as level_from, acknowledged_at as level_until
        from ({{ judge_anchor._acknowledgement_rows() }}) as acknowledged
        inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets on acknowledged.anchor_set = sets.anchor_set
        inner join versions on sets.app = versions.app
        where reason = 'judge_changed' and coalesce(acknowledged.rubric = versions.rubric, true) and versions.first_scored_at <= acknowledged_at
    ),

    later_moves as (
        select
            moves.*,
            row_number() over (
                partition by moves.anchor_set, moves.rubric
                order by moved_at desc, first_scored_at desc, level_from desc, {{ judge_anchor._byte_order('judge_version') }}
            ) as recency
        from moves
        inner join (select anchor_set, rubric, max(scored_at) as frozen_until from answers where is_frozen group by anchor_set, rubric) as frozen
            on {{ judge_anchor._same_keys('moves', 'frozen', ['anchor_set', 'rubric']) }}
        where moves.moved_at > frozen.frozen_until
    )

    select *
    from (
        select
            answers.*,
            row_number() over (
                partition by answers.anchor_set, answers.rubric, output_id order by scored_at, {{ judge_anchor._byte_order('run_id') }}
            ) as answer_number
        from answers
        left join later_moves as moves on {{ judge_anchor._same_keys('answers', 'moves', ['anchor_set', 'rubric']) }} and moves.recency = 1
        where coalesce(answers.judge_version = moves.judge_version and scored_at between level_from and level_until, answers.is_frozen)
    ) as numbered
    where answer_number = 1
{%- endmacro %}


{# The rows of _version_shifts, with what the gate's rule needs.

   noise_lower and noise_upper are the shift's interval, widened so that all of a candidate's
   intervals together leave out a true zero at most alpha of the time (Bonferroni). Its totals
   share four fifths of alpha, and its segments the rest.

   deciding_anchor_count is the size at which a total would be decided if its shift and churn stayed
   as they are, and steady_anchor_count the size at which a shift of zero would pass. #}
{% macro _with_evidence(shifts, tolerance) -%}
    {%- set limit = judge_anchor._cast_as(tolerance, 'double') -%}
    {%- set is_beyond = 'abs(shift) - 1e-9 > ' ~ limit -%}
    {%- set with_noise_tails -%}
        select
            anchor_set, rubric, from_version, to_version, metric, segment,
            anchor_count, from_answer_count, to_answer_count, pair_count, fail_to_pass_count, pass_to_fail_count,
            unscored_rate, churn_rate, shift, shift_lower, shift_upper, n, z, cluster_df,
            case
                when metric = 'pass_rate' and cluster_df is null then mean_square - shift * shift
                else shift_se * shift_se * n
            end as pair_variance,
            {{ judge_anchor.safe_ratio(
                judge_anchor.setting('alpha') / 2 ~ ' * case when segment is null then 0.8 else 0.2 end',
                'count(*) over (partition by to_version, segment is null)') }} as noise_tail
        from ({{ shifts }}) as shifts
    {%- endset -%}
    select
        *,
        shift - (shift - shift_lower) * t / z as noise_lower,
        shift + (shift_upper - shift) * t / z as noise_upper,
        {{ judge_anchor._anchors_for_margin(
            'case when ' ~ is_beyond ~ ' then abs(shift) else ' ~ limit ~ ' - abs(shift) end',
            'case when ' ~ is_beyond ~ ' then t else z end') }} as deciding_anchor_count,
        {{ judge_anchor._anchors_for_margin(limit, 'z') }} as steady_anchor_count
    from ({{ judge_anchor._with_t(with_noise_tails, 'noise_tail', 'cluster_df') }}) as with_noise
{%- endmacro %}


{# The anchors at which an interval would reach `margin` each way; null if no number would do.
   Solves z * sqrt(pair_variance * n + 2) / n = margin, where 2 is Bonett and Price's padding. #}
{% macro _anchors_for_margin(margin, z) -%}
    {%- set ratio = 'power((' ~ z ~ ') / (' ~ margin ~ '), 2)' -%}
    {%- set half = '(' ~ ratio ~ ' * pair_variance / 2)' -%}
    {%- set padding = "case when metric = 'pass_rate' then 2 else 0 end" -%}
    case when {{ margin }} > 1e-6 and pair_variance is not null and z is not null then greatest(
        anchor_count + 1,
        ceil(anchor_count / n * greatest(
            30, {{ half }} + sqrt({{ half }} * {{ half }} + {{ padding }} * {{ ratio }})))
    ) end
{%- endmacro %}
