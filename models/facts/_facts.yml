models:
  - name: fct_judge_anchor__score_counts
    description: Counts by bucket, place, rubric, role and kind of answer. One kind may have several rows.
    config: &cache
      materialized: judge_anchor_cache
      # BigQuery's partitions may expire, so there the days are clustered.
      partition_by: "{{ ('day_start' if target.type in ['spark', 'databricks'] else none) | as_native }}"
      cluster_by: "{{ ('day_start' if target.type == 'bigquery' else none) | as_native }}"
    columns:
      - name: bucket_start
        data_type: &timestamp "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: The day or hour of the output, or of a score that has none.
      - name: app
        data_type: string
        description: Empty for rows that belong to no output.
      - {name: segment, data_type: string}
      - {name: release, data_type: string}
      - name: cluster_id
        data_type: string
        description: The case_id, where the outputs name no cluster.
      - {name: case_id, data_type: string}
      - name: input_hash
        data_type: string
        description: Of a test case's input text. Null without a case_id or the text.
      - {name: output_hash, data_type: string}
      - name: cluster_group
        data_type: bigint
        description: A hash of the cluster, from 0 to 1023. Null where the app has no clusters.
      - {name: rubric, data_type: string}
      - name: role
        data_type: string
        description: A score's role; (measure); (member), of a panel; output; unplaced, without an id or a time; or day, which counts nothing.
      - name: problem
        data_type: string
        description: Why the rows count in no rate. Null when they do count.
      - {name: judge_version, data_type: string}
      - {name: served_model, data_type: string}
      - name: score_number
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
      - {name: score_label, data_type: string}
      - name: score_value
        data_type: *double
        description: From 0 (worst) to 1 (best); the mean of any repeats. Null when unscored.
      - name: pass_value
        data_type: *double
        description: 1 for a pass and 0 for a fail; the mean of any repeats. Null when unscored.
      - name: is_graded
        data_type: boolean
        description: Whether an answer lay between the ends of the scale.
      - name: repeat_count
        data_type: bigint
        description: How often one judge scored the output, where that is more than once.
      - {name: sample_probability, data_type: *double}
      - name: paired_judge_version
        data_type: string
        description: The paired columns hold the cheap answer of a live row, and the live one of any other.
      - {name: paired_score_value, data_type: *double}
      - {name: paired_pass_value, data_type: *double}
      - {name: paired_sample_probability, data_type: *double}
      - {name: row_count, data_type: bigint}
      - name: example_id
        data_type: string
        description: One of the outputs, where the rows have a problem or are a test case's.
      - {name: first_created_at, data_type: *timestamp}
      - {name: first_scored_at, data_type: *timestamp}
      - {name: last_scored_at, data_type: *timestamp}
      - {name: counted_at, data_type: *timestamp}
      - name: history_state
        data_type: string
        description: On the rows of role day, how much of the history had been counted.
      - {name: day_start, data_type: *timestamp}

  - name: fct_judge_anchor__daily_sums
    description: One row per bucket, app, segment, release, rubric, role, judge and reading, with sums.
    config: *cache
    columns:
      - {name: period_start, data_type: *timestamp}
      - {name: bucket_start, data_type: *timestamp}
      - {name: app, data_type: string}
      - {name: segment, data_type: string}
      - {name: release, data_type: string}
      - {name: rubric, data_type: string}
      - {name: role, data_type: string}
      - {name: problem, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: served_model, data_type: string}
      - name: reading
        data_type: string
        description: scored, no_answer, unknown_label or out_of_range. Null for rows that are no scores.
      - name: is_paired
        data_type: boolean
        description: Whether a live row has a cheap answer, or any other row a live one.
      - {name: row_count, data_type: bigint}
      - {name: has_clusters, data_type: boolean}
      - {name: graded_count, data_type: bigint}
      - name: weight_sum
        data_type: *double
        description: Each score weighs 1 / sample_probability, here and in the other sums.
      - {name: weight_square_sum, data_type: *double}
      - {name: pass_sum, data_type: *double}
      - {name: pass_square_sum, data_type: *double}
      - {name: score_sum, data_type: *double}
      - {name: score_square_sum, data_type: *double}
      - {name: lowest_probability, data_type: *double}
      - {name: first_created_at, data_type: *timestamp}
      - {name: first_scored_at, data_type: *timestamp}
      - {name: last_scored_at, data_type: *timestamp}
      - {name: example, data_type: string}
      - {name: counted_at, data_type: *timestamp}
      - name: summed_for
        data_type: string
        description: The length of period that period_start was taken for.
      - {name: day_start, data_type: *timestamp}

  - name: fct_judge_anchor__replays
    description: One row per replayed answer, rubric, judge version and run.
    columns:
      - name: output_id
        data_type: string
        description: The anchor whose input was answered again.
      - {name: replay_id, data_type: string}
      - {name: rubric, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: run_id, data_type: string}
      - {name: release, data_type: string}
      - {name: created_at, data_type: *timestamp}
      - {name: scored_at, data_type: *timestamp}
      - {name: served_model, data_type: string}
      - {name: output_text, data_type: string}
      - {name: output_hash, data_type: string}
      - {name: score, data_type: *double}
      - name: score_value
        data_type: *double
        description: The mean of any repeats. Null when unscored.
      - {name: pass_value, data_type: *double}

  - name: fct_judge_anchor__sets
    description: One row per declared anchor set, verified against its seal.
    columns:
      - {name: anchor_set, data_type: string}
      - name: series
        data_type: string
        description: The entry with `every` that the set belongs to. Null for a set declared by name.
      - {name: app, data_type: string}
      - {name: window_from, data_type: *timestamp}
      - {name: window_before, data_type: *timestamp}
      - {name: release, data_type: string}
      - name: size
        data_type: bigint
        description: Null for all.
      - {name: is_monitored, data_type: boolean}
      - {name: is_retired, data_type: boolean}
      - {name: is_superseded, data_type: boolean}
      - name: lacks_clusters
        data_type: boolean
        description: Whether it was frozen without clusters, and its app's traffic has them now.
      - {name: digest, data_type: string}
      - {name: eligible_count, data_type: bigint}
      - {name: frozen_at, data_type: *timestamp}
      - {name: first_break, data_type: string}
      - {name: status, data_type: string}

  - name: fct_judge_anchor__anchors
    description: One row per anchor set, anchor and rubric, with its frozen verdict. Erased anchors are left out.
    columns:
      - {name: anchor_set, data_type: string}
      - {name: app, data_type: string}
      - {name: output_id, data_type: string}
      - {name: rubric, data_type: string}
      - {name: created_at, data_type: *timestamp}
      - {name: segment, data_type: string}
      - {name: cluster_id, data_type: string}
      - {name: case_id, data_type: string}
      - {name: cluster_group, data_type: bigint}
      - {name: judge_version, data_type: string}
      - {name: served_model, data_type: string}
      - {name: scored_at, data_type: *timestamp}
      - name: score
        data_type: *double
        description: On the rubric's own scale. Null when unscored, or when the set is tampered.
      - {name: weight, data_type: *double}
      - {name: score_value, data_type: *double}
      - {name: pass_value, data_type: *double}

  - name: fct_judge_anchor__baselines
    description: One row per intact anchor set and kind of live answer in its window.
    columns:
      - {name: anchor_set, data_type: string}
      - {name: app, data_type: string}
      - {name: rubric, data_type: string}
      - {name: segment, data_type: string}
      - {name: cluster_group, data_type: bigint}
      - {name: judge_version, data_type: string}
      - {name: score_value, data_type: *double}
      - {name: pass_value, data_type: *double}
      - {name: sample_probability, data_type: *double}
      - {name: cheap_score_value, data_type: *double}
      - name: cluster_count
        data_type: *double
        description: The same, where each cluster's answers of one day count as one in all.
      - name: row_count
        data_type: *double
        description: Outputs. One of an output's n repeats counts as 1/n.

  - name: fct_judge_anchor__rescores
    description: One row per anchor, rubric, judge version and run.
    columns:
      - {name: output_id, data_type: string}
      - {name: rubric, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: run_id, data_type: string}
      - {name: scored_at, data_type: *timestamp}
      - {name: served_model, data_type: string}
      - {name: is_candidate, data_type: boolean}
      - {name: duplicate_count, data_type: bigint}
      - {name: score_number, data_type: *double}
      - {name: score_label, data_type: string}
      - {name: score, data_type: *double}
      - {name: score_value, data_type: *double}
      - {name: pass_value, data_type: *double}

  - name: fct_judge_anchor__pairs
    description: One row per anchor set, anchor, rubric, judge version and run, with both verdicts.
    columns:
      - {name: anchor_set, data_type: string}
      - {name: app, data_type: string}
      - {name: rubric, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: run_id, data_type: string}
      - {name: output_id, data_type: string}
      - {name: segment, data_type: string}
      - {name: cluster_id, data_type: string}
      - {name: cluster_group, data_type: bigint}
      - {name: weight, data_type: *double}
      - {name: original_version, data_type: string}
      - {name: original_scored_at, data_type: *timestamp}
      - {name: original_score, data_type: *double}
      - {name: original_score_value, data_type: *double}
      - {name: original_pass_value, data_type: *double}
      - {name: new_score, data_type: *double}
      - {name: new_score_value, data_type: *double}
      - {name: new_pass_value, data_type: *double}
      - {name: is_paired, data_type: boolean}
      - {name: is_candidate, data_type: boolean}
      - {name: scored_at, data_type: *timestamp}

  - name: fct_judge_anchor__metrics
    description: One row per rubric and metric.
    columns:
      - {name: rubric, data_type: string}
      - {name: metric, data_type: string}
      - name: unit
        data_type: string
        description: Null for a score.
      - name: direction
        data_type: bigint
        description: 1 where a rise is good, as for every score once it is rescaled, and else -1.
      - name: unit_size
        data_type: *double
        description: A measure's largest value. The split works on values divided by it.

  - name: fct_judge_anchor__gone_sums
    description: One row per period, app, release and rubric, with the sums of the live scores that left the middle of the source.
    columns:
      - {name: period_start, data_type: *timestamp}
      - {name: app, data_type: string}
      - {name: release, data_type: string}
      - {name: rubric, data_type: string}
      - {name: weight_sum, data_type: *double}
      - {name: pass_sum, data_type: *double}
      - {name: score_sum, data_type: *double}

  - name: fct_judge_anchor__preferences
    description: One row per pairwise verdict.
    columns:
      - {name: app, data_type: string}
      - {name: rubric, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: case_id, data_type: string}
      - {name: first_release, data_type: string}
      - {name: second_release, data_type: string}
      - name: first_score
        data_type: *double
        description: 1 where the first won, 0.5 for a tie and 0 where the second won. Null when unreadable.
      - {name: problem, data_type: string}

  - name: fct_judge_anchor__labels
    description: One row per human label. It is not built while there are none.
    columns:
      - {name: output_id, data_type: string}
      - {name: rubric, data_type: string}
      - {name: labeller, data_type: string}
      - name: picked_as
        data_type: string
        description: Null where the output may have been picked at random.
      - name: score
        data_type: *double
        description: On the rubric's own scale. Null when unreadable.
      - {name: has_output, data_type: boolean}

  - name: fct_judge_anchor__output_answers
    description: One row per readable answer to an output that people labelled or may be asked to label.
    columns:
      - {name: output_id, data_type: string}
      - {name: rubric, data_type: string}
      - {name: role, data_type: string}
      - {name: judge_version, data_type: string}
      - {name: scored_at, data_type: *timestamp}
      - {name: app, data_type: string}
      - {name: period_start, data_type: *timestamp}
      - {name: day_start, data_type: *timestamp}
      - {name: release, data_type: string}
      - {name: segment, data_type: string}
      - {name: case_id, data_type: string}
      - {name: cluster_group, data_type: bigint}
      - name: weight
        data_type: *double
        description: 1 / sample_probability. Null for an answer that is not the live one.
      - {name: score_value, data_type: *double}
      - {name: pass_value, data_type: *double}
      - name: is_drawn
        data_type: boolean
        description: Whether the output is near the front of its slice's random order.

  - name: fct_judge_anchor__anchor_traits
    description: One row per anchor of a re-scored set, rubric and attribute.
    columns:
      - {name: anchor_set, data_type: string}
      - {name: rubric, data_type: string}
      - {name: output_id, data_type: string}
      - {name: attribute, data_type: string}
      - name: attribute_value
        data_type: string
        description: Beyond an attribute's 30 most common values, (other).
      - name: value_range
        data_type: string
        description: The lengths that short, medium or long stands for.
