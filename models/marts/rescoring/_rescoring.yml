models:
  - name: judge_anchor__judge_versions
    description: >-
      One row per judge version and served model, seen in the scores or named in the registry.
      Candidate runs are left out.
    columns:
      - name: judge_version
        data_type: string
        description: >-
          The version's name; `unknown` where neither the scores nor the registry name one. Never
          null.
      - name: served_model
        data_type: string
        description: >-
          The model snapshot that answered. Null for answers that name none, and for a version not
          seen yet.
      - name: first_seen_at
        data_type: &timestamp "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: The UTC time of its first answer in any role. Null when not seen yet.
      - name: last_seen_at
        data_type: *timestamp
        description: The UTC time of its last answer in any role. Null when not seen yet.
      - name: first_live_at
        data_type: *timestamp
        description: The UTC time of its first live score. Null when it has given none.
      - name: last_live_at
        data_type: *timestamp
        description: The UTC time of its last live score. Null when it has given none.
      - name: live_count
        data_type: bigint
        description: Its live answers, over all apps and rubrics. Never null.
      - name: rescore_count
        data_type: bigint
        description: Its answers to anchors, over all runs. Never null.
      - name: is_live
        data_type: boolean
        description: >-
          Whether the version scored the latest day of traffic in some rubric of an intact set.
          Never null.
      - name: is_registered
        data_type: boolean
        description: Whether `judge_anchor__judges` lists the version. Never null.
      - name: model
        data_type: string
        description: The model that the registry asks for. Null when it names none.
      - name: parameters
        data_type: string
        description: The registry's request parameters, as JSON. Null when it gives none.
      - name: prompt_file
        data_type: string
        description: The registry's prompt file. Null when it names none.
      - name: live_from
        data_type: *timestamp
        description: >-
          The UTC time from which the registry has the version live. Null when it gives none.
      - name: accepted
        data_type: string
        description: >-
          The registry's reason for accepting this version's shift. Null when it gives none.
      - name: prompt_hash
        data_type: string
        description: >-
          The SHA-256 of the version's prompt, from its stored runs or the registry. Null unless
          `prompt_count` is 1.
      - name: prompt_count
        data_type: bigint
        description: Different prompts known under this name. More than 1 is an error. Never null.
      - name: rescored_sets
        data_type: string
        description: >-
          The intact sets that the version has re-scored, separated by commas. Null when there are
          none.
      - name: missing_sets
        data_type: string
        description: >-
          The intact sets whose attribution waits for a re-score by this version, separated by
          commas. Null when there are none.
      - name: is_rescored
        data_type: boolean
        description: Whether the version has re-scored a set, and no set waits for it. Never null.

  - name: judge_anchor__rescore_queue
    description: >-
      One row per intact anchor set, rubric, judge version and anchor that is due to be scored.
      Erased anchors, and those without a readable frozen verdict, are left out.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: judge_version
        data_type: string
        description: The judge version that should answer. Never null.
      - name: output_id
        data_type: string
        description: '{{ doc("judge_anchor__output_id") }}'
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: reason
        data_type: string
        description: >-
          `new_version` when the version has not answered the anchor or a period waits for it;
          `finding` when a live release's finding rests on a judge that was not checked since;
          `cadence` when its last answer is `judge_anchor__rescore_every_days` old; `interleave` or
          `follow_up` when the monitors ask. Never null.
      - name: run_id
        data_type: string
        description: The run id to store the answer under. Null when any will do.

  - name: judge_anchor__shadow_shifts
    description: >-
      One row per app, rubric, metric, period, live version and shadow version: the two judges
      compared on the same recent outputs, beside their shift on the anchors.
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
      - name: period_start
        data_type: date
        description: '{{ doc("judge_anchor__period_start") }}'
      - name: live_version
        data_type: string
        description: The judge version of the live scores. Never null.
      - name: shadow_version
        data_type: string
        description: The judge version of the shadow scores. Never null.
      - name: pair_count
        data_type: bigint
        description: Outputs with a readable score from both judges. Never null.
      - name: fail_to_pass_count
        data_type: bigint
        description: Pairs that fail under the shadow judge and pass under the live one. Never null.
      - name: pass_to_fail_count
        data_type: bigint
        description: Pairs that pass under the shadow judge and fail under the live one. Never null.
      - name: unchanged_count
        data_type: bigint
        description: Pairs that pass on both sides or fail on both. Never null.
      - name: unscored_count
        data_type: bigint
        description: >-
          Outputs that both judges answered, with an unreadable score on either side. Never null.
      - name: original_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: The metric over the pairs under the shadow judge, 0 to 1. Null without pairs.
      - name: rescored_rate
        data_type: *double
        description: >-
          The metric over the same pairs under the live judge, 0 to 1. Null without pairs.
      - name: shift
        data_type: *double
        description: >-
          Live minus shadow, -1 to 1. Positive means that the live judge is more lenient. Null
          without pairs.
      - name: shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: p_value
        data_type: *double
        description: '{{ doc("judge_anchor__p_value") }}'
      - name: churn_rate
        data_type: *double
        description: '{{ doc("judge_anchor__churn_rate") }}'
      - name: detectable_shift
        data_type: *double
        description: '{{ doc("judge_anchor__detectable_shift") }}'
      - name: anchor_set
        data_type: string
        description: >-
          The app's intact set with the most anchors answered by both versions. Null when there is
          none.
      - name: anchor_pair_count
        data_type: bigint
        description: Anchors with a readable answer from both versions. Null without such a set.
      - name: anchor_shift
        data_type: *double
        description: >-
          Live minus shadow version on the anchors, each by its latest answer, -1 to 1. Null without
          such a set.
      - name: anchor_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: anchor_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: anchor_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: status
        data_type: string
        description: >-
          `ok`; `partial` when more than 5% of the answers are unscored; or `no_pairs`. Never null.

  - name: judge_anchor__judge_candidates
    description: >-
      One row per anchor set, rubric and judge version, where the set has been scored again: the
      candidates beside the live judge and the baseline's, on the same anchors. A version stands by
      its latest answers, or by its newest run if that is a trial of the gate.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: judge_version
        data_type: string
        description: >-
          The version. Where one no longer gives its frozen or its live answers, those have a row of
          their own, as `(frozen)` or `(live)`. Never null.
      - name: trial_run_id
        data_type: string
        description: The gate's trial that stands for it. Null where its re-scores do.
      - name: is_live
        data_type: boolean
        description: Whether it scored the newest outputs. Never null.
      - name: is_baseline
        data_type: boolean
        description: Whether it gave frozen verdicts of the set. Never null.
      - name: anchor_count
        data_type: bigint
        description: Anchors with a readable frozen verdict. Never null.
      - name: label_count
        data_type: bigint
        description: >-
          Anchors that it answered and people labelled, at random or from `label --anchors`.
          Overrides do not count. Never null.
      - name: agreement_rate
        data_type: *double
        description: >-
          The share of the anchors on which it gives people's verdict, 0 to 1. An unscored answer gives
          none. Null when `status` is
          `needs_labels`.
      - name: agreement_rate_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: agreement_rate_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: agreement_rate_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: agreement_shift
        data_type: *double
        description: >-
          Its agreement minus the live judge's, on the same anchors, -1 to 1. Null without labels on
          anchors that both answered.
      - name: agreement_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: agreement_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: agreement_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: labeller_agreement_rate
        data_type: *double
        description: >-
          How often two people agree with each other, 0 to 1, which a judge cannot be expected to
          beat. Null unless several labelled the same anchors.
      - name: live_shift
        data_type: *double
        description: >-
          Its pass rate minus the live judge's, on the same anchors, -1 to 1. Null where the live
          judge has not answered them.
      - name: live_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: live_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: live_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: baseline_shift
        data_type: *double
        description: >-
          Its pass rate minus that of the frozen verdicts, -1 to 1. Null without a readable answer.
      - name: baseline_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: baseline_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: baseline_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: unscored_rate
        data_type: *double
        description: >-
          The share of the anchors without a readable answer from it, 0 to 1. Never null.
      - name: cost_per_thousand
        data_type: *double
        description: >-
          What 1,000 calls cost, from the tokens of its answers here and its prices in
          `judge_anchor__judges`. Null without either.
      - name: is_contender
        data_type: boolean
        description: >-
          False when another version agrees better with people, beyond noise, or when it has no answer
          for over 5% of the labelled anchors. Null for `(frozen)`
          and `(live)`.
      - name: status
        data_type: string
        description: >-
          `ok`, or `needs_labels` when the anchors lack labels. Never null.
