{# MLflow's tracking tables as the package's inputs. `source_name` is a dbt source with the tables
   experiments, trace_info, trace_tags, spans and assessments. See docs/inputs.md. #}

{# One row per trace, apart from the judges' own. `segment` is the key of a trace tag. The text is
   the root span's, because trace_info holds only its first 1,000 characters. `cluster_id` and
   `release` are keys of its metadata, or true for the session and the logged model. With
   `experiments` they are an evaluation's row and its run. #}
{% macro mlflow_outputs(source_name='mlflow', segment=none, cluster_id=none, release=none, experiments=false) -%}
    {%- set metadata_keys = {'run_id': 'mlflow.sourceRun'} if experiments else {
        'cluster_id': none if cluster_id is true else cluster_id,
        'release': 'mlflow.modelId' if release is true else release,
    } -%}
    with root_spans as (
        select
            trace_id,
            {{ judge_anchor._json_text('content', ['attributes', 'mlflow.spanInputs']) }} as inputs,
            {{ judge_anchor._json_text('content', ['attributes', 'mlflow.spanOutputs']) }} as outputs
        from {{ source(source_name, 'spans') }}
        where parent_span_id is null
    ),

    outputs as (
        select
            traces.request_id as output_id,
            {{ judge_anchor._from_epoch_milliseconds('traces.timestamp_ms') }} as created_at,
            experiments.name as app,
            segments.value as segment,
            {{ judge_anchor._json_unquoted('root_spans.inputs') }} as input_text,
            {{ judge_anchor._json_unquoted('root_spans.outputs') }} as output_text
            {%- if experiments %},
            test_cases.value as cluster_id,
            runs.name as release
            {%- elif cluster_id is true %},
            traces.session_id as cluster_id
            {%- endif %}
            {%- for column, key in metadata_keys.items() if key and not experiments %},
            {{ column }}_metadata.value as {{ column }}
            {%- endfor %}
        from {{ source(source_name, 'trace_info') }} as traces
        inner join {{ source(source_name, 'experiments') }} as experiments
            on traces.experiment_id = experiments.experiment_id
        left join root_spans on traces.request_id = root_spans.trace_id
        left join {{ source(source_name, 'trace_tags') }} as segments
            on traces.request_id = segments.request_id and segments.key = {{ judge_anchor._literal(segment) }}
        {%- for column, key in metadata_keys.items() if key %}
        left join {{ source(source_name, 'trace_request_metadata') }} as {{ column }}_metadata
            on traces.request_id = {{ column }}_metadata.request_id and {{ column }}_metadata.key = {{ judge_anchor._literal(key) }}
        {%- endfor %}
        {%- if experiments %}
        left join {{ source(source_name, 'trace_tags') }} as test_cases
            on traces.request_id = test_cases.request_id and test_cases.key = 'mlflow.eval.requestId'
        left join (
            select
                run_uuid,
                case
                    when row_number() over (partition by experiment_id, name order by start_time, run_uuid) = 1 then name
                    else name || ' #' || substr(run_uuid, 1, 8)
                end as name
            from {{ source(source_name, 'runs') }}
        ) as runs on run_id_metadata.value = runs.run_uuid
        {%- endif %}
        where {{ judge_anchor._mlflow_is_read(source_name, 'traces.request_id', experiments) }}
    )

    select * from outputs
{%- endmacro %}


{# One row per feedback by a model or by code. One that a person overrode is marked invalid, and is
   kept: dropping it would drop exactly the judge's mistakes. `judge_version` is a metadata key. #}
{% macro mlflow_scores(source_name='mlflow', judge_version=none, experiments=false) -%}
    {%- set created_at = judge_anchor._from_epoch_milliseconds('created_timestamp') -%}
    {%- set scored_at = judge_anchor._from_epoch_milliseconds(
        '(case when ' ~ judge_anchor._cast_as('valid', 'boolean') ~ ' then last_updated_timestamp else created_timestamp end)') -%}
    with scores as (
        select
            trace_id as output_id,
            {{ scored_at }} as scored_at,
            name as rubric,
            {{ judge_anchor._json_unquoted('value') }} as score,
            {% if judge_version -%}
            {{ judge_anchor._json_text('assessment_metadata', [judge_version]) }}
            {%- else -%}
            nullif(concat_ws('@', nullif(source_id, 'default'), coalesce(
                {{ judge_anchor._json_text('assessment_metadata', ['mlflow.assessment.scorerVersion']) }},
                {{ judge_anchor._json_text('assessment_metadata', ['mlflow.assessment.scorerDigest']) }}
            )), '')
            {%- endif %} as judge_version,
            {{ judge_anchor._role_if_overwritten(created_at, scored_at) }} as role,
            {{ judge_anchor._id_at('assessment_id', scored_at) }} as score_id,
            rationale as explanation
        from {{ source(source_name, 'assessments') }} as assessments
        where assessment_type = 'feedback' and source_type <> 'HUMAN'
            and {{ judge_anchor._mlflow_is_read(source_name, 'assessments.trace_id', experiments) }}
    )

    select * from scores
{%- endmacro %}


{# One row per feedback by a person that nobody has overridden. #}
{% macro mlflow_human_labels(source_name='mlflow', experiments=false) -%}
    with labels as (
        select
            trace_id as output_id,
            name as rubric,
            {{ judge_anchor._json_unquoted('value') }} as score,
            source_id as labeller,
            case when nullif({{ judge_anchor._cast_as('overrides', 'text') }}, '') is not null then 'override' end as picked_as
        from {{ source(source_name, 'assessments') }} as assessments
        where assessment_type = 'feedback' and source_type = 'HUMAN' and {{ judge_anchor._cast_as('valid', 'boolean') }}
            and {{ judge_anchor._mlflow_is_read(source_name, 'assessments.trace_id', experiments) }}
    )

    select * from labels
{%- endmacro %}


{# Whether a trace is traffic or, with `experiments`, was made by an evaluation. A scorer's is neither. #}
{% macro _mlflow_is_read(source_name, trace_id, experiments) -%}
    {%- for key, is_wanted in {'mlflow.trace.sourceScorer': false, 'mlflow.eval.requestId': experiments}.items() %}
    {{ 'and' if not loop.first }} {{ 'not' if not is_wanted }} exists (
        select 1 from {{ source(source_name, 'trace_tags') }} as tags
        where tags.request_id = {{ trace_id }} and tags.key = '{{ key }}'
    )
    {%- endfor %}
{%- endmacro %}
