{# Who drifted, from the times of a segment's alarms and of what followed. Null is "not yet". #}
{% macro _verdict() -%}
    case
        when system_alarm_at is null and judge_alarm_at is not null then 'judge'
        when system_alarm_at is null and unscored_alarm_at is not null then 'unscored'
        when system_alarm_at is null then 'none'
        when cleared_at is not null then case when judge_alarm_at is null then 'system' else 'both' end
        when blamed_at is not null or has_judge_fallen then 'judge'
        when guard_ended_at is null then 'pending'
        else 'inconclusive'
    end
{%- endmacro %}


{# A row of drift_verdicts in words: the verdict, where evidence is building, and what is not checked. #}
{% macro _verdict_summary() -%}
    {%- set fell = "'Scores fell below the bar by ' || " ~ judge_anchor._date_text('system_alarm_at') %}
    {%- set replay = "coalesce(replay_text, ' A replay tells which.')" %}
    {%- set moved = "'The judge had moved on the anchors by ' || " ~ judge_anchor._date_text('judge_alarm_at') %}
    case
        when verdict is null then 'The anchor set differs from its seal, so nothing is monitored.'
        else
            case
                when verdict = 'none' then case when is_evidence_building then 'No alarm yet.' else 'No alarm.' end
                when verdict = 'unscored' then 'No fall is shown.'
                when system_alarm_at is null
                    then {{ moved }} || case when has_judge_fallen then ': it is stricter.' else ': it is more lenient.' end
                when verdict = 'system'
                    then {{ fell }} || ', and the anchors clear the judge: the product changed, or its inputs did.' || {{ replay }}
                when verdict = 'both'
                    then {{ fell }} || ', and the judge does not explain it: the product changed, or its inputs did.' || {{ replay }}
                        || ' ' || {{ moved }} || ' too.'
                when verdict = 'judge'
                    then {{ fell }} || ', and the judge is stricter. The product is unknown until that is acknowledged.'
                when unit_count < {{ judge_anchor._fewest_clearing_anchors() }}
                    then
                        {{ fell }} || '. The segment has ' || {{ judge_anchor._count_text('anchor_count') }}
                        || ' anchors' || case
                            when unit_count < anchor_count then ' in ' || {{ judge_anchor._count_text('unit_count') }} || ' clusters'
                            else ''
                        end
                        || ', too few to clear the judge.'
                else {{ fell }} || ', and the anchors have not said why. Score the re-score queue.'
            end
            || coalesce(' Unscored answers had risen and stayed high by ' || {{ judge_anchor._date_text('unscored_alarm_at') }} || '.', '')
            || case when is_fall_building then ' Evidence is building that scores have fallen.' else '' end
            || case
                when blamed_at is not null then ''
                when is_judge_building then ' Evidence is building that the judge has moved.'
                when is_judge_suspect
                    then ' Evidence is building that the judge has moved, in a re-score that is too new to raise an alarm.'
                else ''
            end
            || case when is_unscored_building then ' Evidence is building that more answers go unscored.' else '' end
            || case
                when not has_stale_traffic then ''
                else ' Stale: no readable live score' || coalesce(' since ' || {{ judge_anchor._date_text('last_scored_at') }}, '') || '.'
            end
            || case
                when bar is not null then ''
                when score_level is null then ' The product is not monitored here: there is no baseline under this judge.'
                else ' The product is not monitored here: the baseline is too small or too low.'
            end
            || case
                when is_judge_verified or is_half_rescored or (verdict in ('system', 'judge', 'both') and not has_stale_anchors) then ''
                when has_stale_anchors
                    then ' Judge unverified: no routine re-score since ' || {{ judge_anchor._date_text('last_rescored_at') }} || '.'
                else ' Judge unverified: the live judge has recently re-scored under half of the anchors.'
            end
            || case when is_much_unscored then ' Over 5% of the last 7 days of answers are unscored, which can hide a fall.' else '' end
            || case when lacks_clusters then ' ' || {{ judge_anchor._lacks_clusters_text('anchor_set') }} else '' end
    end
{%- endmacro %}
