models:
  - name: judge_anchor__changes
    description: >-
      One row per app, rubric, metric, basis and label. It splits the step from the previous period
      or release into judge, traffic mix and product, and needs no declared anchor set.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: basis
        data_type: string
        description: >-
          `period` or `release`. Every output is in both, so filter on one. Never null.
      - name: label
        data_type: string
        description: >-
          The period's first day as YYYY-MM-DD, or the release's name. Never null.
      - name: previous_label
        data_type: string
        description: >-
          Its base: the last period or release before it that has scores, or on live traffic the
          release that served most in the week before it began. Null for the first.
      - name: step_number
        data_type: bigint
        description: >-
          Its place in time, from 1. Sort by it. Never null.
      - name: started_at
        data_type: "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: >-
          The UTC start of the period, or the time of the release's first output after any smoke test.
          Never null.
      - name: previous_judge_versions
        data_type: string
        description: >-
          The judge versions that scored the previous one. Null for the first.
      - name: judge_versions
        data_type: string
        description: >-
          The judge versions that gave its readable scores. Null without any.
      - name: previous_scored_count
        data_type: bigint
        description: >-
          Readable live scores in the previous one. Null for the first.
      - name: scored_count
        data_type: bigint
        description: >-
          Readable live scores in it. Never null.
      - name: unscored_count
        data_type: bigint
        description: >-
          Live answers in it that could not be read. Never null.
      - name: pair_count
        data_type: bigint
        description: >-
          Anchors whose re-scores stand behind the judge shift. 0 without a re-score.
      - name: previous_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: >-
          The metric over the previous one, as its judge scored it, 0 to 1. Null for the first.
      - name: observed_rate
        data_type: *double
        description: >-
          The metric over this one, as its judge scored it, 0 to 1. Null without a readable score.
      - name: total_shift
        data_type: *double
        description: >-
          `observed_rate` minus `previous_rate`, -1 to 1. Null when either is, or the set is
          tampered.
      - name: total_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: total_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: total_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: judge_shift
        data_type: *double
        description: >-
          The part that the judge caused, -1 to 1. Positive means more lenient. 0 where the judge is
          assumed unchanged. Null when unknown.
      - name: judge_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: judge_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: judge_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: mix_shift
        data_type: *double
        description: >-
          The part that the traffic caused, -1 to 1. Positive means easier traffic. Null when
          the total is, or the two share no segment.
      - name: mix_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: mix_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: mix_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: product_shift
        data_type: *double
        description: >-
          The product's part, -1 to 1, as far as `evidence` shows it. Positive means better. Null
          when the judge shift or the mix shift is.
      - name: product_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: product_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: product_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: unattributed_shift
        data_type: *double
        description: >-
          What the null shifts add up to, -1 to 1; 0 when none is null. Null when the total is.
      - name: trend_rate
        data_type: *double
        description: >-
          The rate at `trend_start` plus the product shifts since. It stays comparable across judge
          changes, and can leave 0 to 1. Null without a readable score.
      - name: trend_rate_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: trend_rate_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: trend_rate_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: trend_start
        data_type: string
        description: >-
          The label from which the trend counts. It changes where an unknown step makes the trend
          start again, so break a chart's line there. Null without a readable score.
      - name: anchor_set
        data_type: string
        description: >-
          The set that measures the judge shift, or that would once re-scored. Null without one.
      - name: within_segment_shift
        data_type: *double
        description: '{{ doc("judge_anchor__within_segment_shift") }}'
      - name: within_segment_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: within_segment_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: within_segment_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: human_shift
        data_type: *double
        description: '{{ doc("judge_anchor__human_shift") }}'
      - name: human_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: human_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: human_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: judge_favour
        data_type: *double
        description: '{{ doc("judge_anchor__judge_favour") }}'
      - name: judge_favour_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: judge_favour_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: judge_favour_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: is_by_people
        data_type: boolean
        description: '{{ doc("judge_anchor__is_by_people") }}'
      - name: evidence
        data_type: string
        description: '{{ doc("judge_anchor__evidence") }}'
      - name: shared_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__shared_case_count") }}'
      - name: missing_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__missing_case_count") }}'
      - name: new_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__new_case_count") }}'
      - name: finding
        data_type: string
        description: '{{ doc("judge_anchor__finding") }}'
      - name: is_open
        data_type: boolean
        description: '{{ doc("judge_anchor__is_open") }}'
      - name: decision
        data_type: string
        description: '{{ doc("judge_anchor__decision") }}'
      - name: headline
        data_type: string
        description: '{{ doc("judge_anchor__headline") }}'
      - name: is_judge_unnamed
        data_type: boolean
        description: '{{ doc("judge_anchor__is_judge_unnamed") }}'
      - name: cases_needed
        data_type: bigint
        description: '{{ doc("judge_anchor__cases_needed") }}'
      - name: source_rate
        data_type: *double
        description: '{{ doc("judge_anchor__source_rate") }}'
      - name: is_lead
        data_type: boolean
        description: '{{ doc("judge_anchor__is_lead") }}'
      - name: is_live
        data_type: boolean
        description: >-
          Whether it is a release that still serves live traffic. Never null.
      - name: unit
        data_type: string
        description: >-
          A measure's unit, in which its row's rates and shifts then are. Its metric is `mean`. Null
          for a score.
      - name: summary
        data_type: string
        description: >-
          The row in plain sentences, with what to do about anything unknown. Never null.
      - name: caveats
        data_type: string
        description: >-
          The same without the figures of the split. Empty where nothing limits them. Never null.
      - name: status
        data_type: string
        description: >-
          `ok`; `partial` when segments were filled in, nothing is readable or there is no interval;
          `borrowed_anchors` when an older set measured an unchanged judge version;
          `judge_unverified` when that version is assumed unchanged; `needs_rescore`;
          `needs_anchors`; `source_differs`; or `tampered`. Never null.

  - name: judge_anchor__release_flips
    description: >-
      One row per app, rubric, release and test case whose result differs from the previous
      release's. A test case is a `case_id`, or else a `cluster_id`, that both releases scored.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: release
        data_type: string
        description: >-
          The later release. Never null.
      - name: cluster_id
        data_type: string
        description: >-
          The test case's cluster. Never null.
      - name: previous_release
        data_type: string
        description: >-
          The last release before it that has scores. Never null.
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: previous_output_id
        data_type: string
        description: >-
          One of the case's outputs in the previous release that shows its result. Never null.
      - name: output_id
        data_type: string
        description: >-
          The same in this release. Never null.
      - name: previous_pass_rate
        data_type: *double
        description: >-
          The share of the case's outputs that passed in the previous release, 0 to 1. Never null.
      - name: pass_rate
        data_type: *double
        description: >-
          The same in this release. Never null.
      - name: rescored_pass_rate
        data_type: *double
        description: >-
          The previous release's result under this release's judge. Null unless the case was re-
          scored as an anchor.
      - name: previous_mean_score
        data_type: *double
        description: >-
          The case's mean score in the previous release, 0 to 1. Never null.
      - name: mean_score
        data_type: *double
        description: >-
          The same in this release. Never null.
      - name: flip
        data_type: string
        description: >-
          `pass_to_fail` where the case broke or passes less often, else `fail_to_pass`. Never null.
      - name: cause
        data_type: string
        description: >-
          `judge` when this release's judge gives the previous outputs this result too, or the text
          is the same and the judge is not; `noise` when the text and the judge are the same, or the
          case's own trials differ as much; `unknown` when the judge changed and has not scored the
          previous outputs; else `product`. Never null.
      - name: case_id
        data_type: string
        description: >-
          The test case. Null where the outputs name only clusters.
      - name: flip_rank
        data_type: bigint
        description: >-
          Its place in its rubric and release, from 1, with real breaks first. Never null.

  - name: judge_anchor__segment_changes
    description: >-
      One row per row of `changes` that has a base, and segment. It gives the segment's own product
      shift, by the evidence of the whole.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: basis
        data_type: string
        description: >-
          `period` or `release`. Never null.
      - name: label
        data_type: string
        description: >-
          The period's first day as YYYY-MM-DD, or the release's name. Never null.
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: previous_label
        data_type: string
        description: >-
          The base. Never null.
      - name: previous_rate
        data_type: *double
        description: >-
          The metric in the base's segment, 0 to 1. Null without a readable score there.
      - name: observed_rate
        data_type: *double
        description: >-
          The metric in this one's segment, 0 to 1. Null without a readable score there.
      - name: product_shift
        data_type: *double
        description: >-
          The product's shift within the segment, -1 to 1. Positive means better. Null when unknown.
      - name: product_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: product_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: product_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: evidence
        data_type: string
        description: '{{ doc("judge_anchor__evidence") }}'
      - name: finding
        data_type: string
        description: >-
          As in `changes`. The segments of a period or release share a fifth of alpha, so a segment's
          interval may leave out zero without a finding. Null where the base lacks the segment.
      - name: is_loss
        data_type: boolean
        description: >-
          Whether it lost beyond noise and 5 points, which fails the gate of the whole. An only segment
          fails as the whole does. Never null.
      - name: headline
        data_type: string
        description: >-
          The finding in words. Never null.
