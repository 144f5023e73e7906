models:
  - name: judge_anchor__drift_verdicts
    config: &switch
      enabled: "{{ (var('judge_anchor__enable_monitors', true) | string | lower != 'false') | as_bool }}"
    description: >-
      One row per monitored anchor set, rubric and segment, with who drifted. A set has rows once it
      is frozen.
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
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: verdict
        data_type: string
        description: >-
          `none`; `system` when scores fell and the anchors clear the judge; `judge`; `both`;
          `pending` when scores fell and the anchors have not decided, within the guard window; or
          `inconclusive`, the same after it; or `unscored` when unscored answers rose. Read `none` together with `status`. Null when the set
          is tampered.
      - name: guard_verdict
        data_type: string
        description: >-
          The timer rule: `judge` when the anchors alarm before the guard window ends, `system` when
          they stay silent through it, `pending` until then or while the judge is unverified, else
          `none`. Null when the set is tampered.
      - name: system_alarm_at
        data_type: &timestamp "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: >-
          The UTC end of the bucket in which the system monitor alarmed. Null without an open alarm.
      - name: judge_alarm_at
        data_type: *timestamp
        description: >-
          The UTC end of the bucket in which the rubric's anchor monitor alarmed. Null without an
          open alarm, even where the follow-up alone blamed the judge.
      - name: unscored_alarm_at
        data_type: "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: >-
          The end of the bucket by which unscored answers had risen and stayed high. Null without
          that alarm.
      - name: judge_cleared_at
        data_type: *timestamp
        description: The UTC time of the re-score run that cleared the judge. Null until one does.
      - name: epoch_start
        data_type: *timestamp
        description: >-
          The UTC time of the last acknowledgement, else the end of the baseline window. Null
          outside the baseline's segments, and when the set is tampered.
      - name: last_scored_at
        data_type: *timestamp
        description: The UTC time of the rubric's latest readable live score. Null without one.
      - name: last_rescored_at
        data_type: *timestamp
        description: >-
          The UTC time of the live judge's latest routine re-score of the rubric, since its present
          baseline was taken. Null without one.
      - name: anchor_count
        data_type: bigint
        description: The segment's anchors with a readable frozen verdict. Never null.
      - name: baseline_score
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: The mean score, 0 to 1, that the segment is held to. Null without a baseline.
      - name: bar
        data_type: *double
        description: >-
          The mean score, 0 to 1, below which evidence for a system alarm builds. Null where the
          product cannot be monitored.
      - name: is_judge_verified
        data_type: boolean
        description: >-
          Whether, within twice the cadence, the live judge re-scored at least half of the rubric's
          anchors, or the segment's follow-up decided. A re-score whose bucket is still open counts,
          unless it suggests that the judge moved. Never null.
      - name: is_stale
        data_type: boolean
        description: >-
          Whether live scores have stopped for `judge_anchor__stale_after_hours`, or re-scores for
          twice their cadence. Never null.
      - name: is_evidence_building
        data_type: boolean
        description: >-
          Whether a monitor without an open alarm is well on its way to one. `summary` says which.
          It has no error guarantee, so do not page on it. Never null.
      - name: summary
        data_type: string
        description: The verdict and its caveats in plain sentences. Never null.
      - name: status
        data_type: string
        description: >-
          The first that applies of `tampered`; `stale` when live scores have stopped;
          `no_baseline`; `judge_suspect` when the only recent re-score is too new to raise an alarm and
          suggests that the judge moved; `judge_unverified`; `partial` when over 5% of the last 7
          days' answers are unscored; and `ok`. Never null.

  - name: judge_anchor__monitor_paths
    config: *switch
    description: >-
      One row per monitor, rubric, segment and closed bucket with something to count. Past rows
      never change. A tampered set has none.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: monitor
        data_type: string
        description: >-
          `system`, `anchor`, or `unscored` where a segment has had unscored answers. Never null.
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: segment
        data_type: string
        description: >-
          The outputs' segment. Null for the anchor monitor, which spans a rubric's segments.
      - name: bucket_start
        data_type: *timestamp
        description: The UTC start of the bucket. Never null.
      - name: bucket_end
        data_type: *timestamp
        description: The UTC end of the bucket, which it excludes. Never null.
      - name: epoch_start
        data_type: *timestamp
        description: The UTC time from which this evidence was gathered. Never null.
      - name: scored_count
        data_type: bigint
        description: >-
          Readable live scores or re-scores counted with the bucket, late ones included. Never null.
      - name: bar
        data_type: *double
        description: >-
          The mean score, 0 to 1, that the bucket was tested against. Null for the anchor monitor.
      - name: slack
        data_type: *double
        description: >-
          The shift of the anchors' mean score, either way, that is ignored. Null for the system
          monitor.
      - name: log_evidence
        data_type: *double
        description: >-
          The natural log of the best bet's wealth. Higher means more evidence of drift. Never null.
      - name: log_threshold
        data_type: *double
        description: The `log_evidence` at which the monitor alarms. Never null.
      - name: log_suspicion
        data_type: *double
        description: >-
          A quicker measure on the same scale, which escalates sampling from 1.5. It has no error
          guarantee, so never alert on it. Null for the anchor monitor.
      - name: is_alarmed
        data_type: boolean
        description: >-
          Whether the evidence has reached its threshold in this epoch so far. Never null.
      - name: is_evidence_building
        data_type: boolean
        description: Whether `log_evidence` is above 0, and so well on its way to an alarm. Never null.

  - name: judge_anchor__sampling_plan
    config: *switch
    description: >-
      One row per app and segment, with the share of its next outputs to send to the live judge.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: sample_probability
        data_type: *double
        description: The chance, above 0 and up to 1, to give each output. Never null.
      - name: status
        data_type: string
        description: >-
          `quiet`; `escalated` while some rubric looks worse; or `no_baseline` when no intact,
          monitored set covers the segment. The last two sample everything. Never null.

  - name: judge_anchor__anchor_race
    config: *switch
    description: >-
      One row per intact, monitored anchor set and rubric, with the anchor rate and guard window
      that its traffic needs for `guard_verdict` to be right about a judge that is stricter by 0.1
      to 0.2.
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
      - name: daily_output_count
        data_type: *double
        description: Outputs a day, over the 28 days up to the app's latest. Null without traffic.
      - name: anchor_rate
        data_type: *double
        description: >-
          Anchor calls per output at the declared cadence; it can exceed 1. Null before any re-
          score.
      - name: needed_anchor_rate
        data_type: *double
        description: >-
          The `anchor_rate` that this guard window needs. Null when it is unknown, when none is
          enough, or when no such judge could raise a system alarm.
      - name: guard_window
        data_type: bigint
        description: The setting `judge_anchor__guard_window`, in outputs. Never null.
      - name: needed_guard_window
        data_type: bigint
        description: >-
          The guard window, in outputs, that this anchor rate needs. Null when `needed_anchor_rate`
          is.
      - name: summary
        data_type: string
        description: The status and its remedy in plain sentences. Never null.
      - name: status
        data_type: string
        description: >-
          `ok`; `too_slow`; `undetectable` when the anchors cannot see such a judge at any rate; or
          `needs_rescore`. Never null.

  - name: judge_anchor__drift_history
    config: *switch
    description: >-
      One row per monitored anchor set, rubric, segment of the baseline and event, with the stretch
      of time until the next. Acknowledged alarms stay here. Acknowledgements of one moment have a
      row each, and only the last one's stretch has any length.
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
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: valid_from
        data_type: *timestamp
        description: >-
          The UTC time of the event that began the stretch. Never null.
      - name: valid_before
        data_type: *timestamp
        description: >-
          The UTC time of the next event. Null for the stretch that holds now.
      - name: event
        data_type: string
        description: >-
          `start`, `system_alarm`, `judge_alarm`, `judge_cleared`, `judge_blamed`, `undecided` when
          the guard window ended, or an acknowledgement's reason. Never null.
      - name: verdict
        data_type: string
        description: >-
          As in drift_verdicts, from what was known at valid_from. Never null.
      - name: system_alarm_at
        data_type: *timestamp
        description: >-
          The UTC time of the system alarm that was open. Null without one.
      - name: judge_alarm_at
        data_type: *timestamp
        description: >-
          The UTC time of the anchor monitor's alarm that was open. Null without one.
      - name: unscored_alarm_at
        data_type: "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: >-
          The end of the bucket by which unscored answers had risen and stayed high. Null without
          that alarm.
      - name: is_judge_stricter
        data_type: boolean
        description: >-
          Whether the judge had moved down, and not up. Null without an alarm about the judge.
      - name: note
        data_type: string
        description: An acknowledgement's note. Null for other events, and where none was given.
