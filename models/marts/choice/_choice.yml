models:
  - name: judge_anchor__case_results
    description: >-
      One row per app, rubric, release and test case that has a score. A trial is an answer to the
      case or, where it has only one, each score of that answer.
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
          The release. Never null.
      - name: case_id
        data_type: string
        description: >-
          The test case. Never null.
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: trial_count
        data_type: bigint
        description: >-
          Its trials with a readable score. Never null.
      - name: pass_count
        data_type: bigint
        description: >-
          Those that pass. Never null.
      - name: mean_score
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: >-
          Its mean score, 0 to 1. Never null.
      - name: stability
        data_type: string
        description: >-
          `passes` or `fails` where every trial does, and else `flaky`. Never null.

  - name: judge_anchor__reliability
    description: >-
      One row per app, rubric, release and number of trials k, up to 100. It averages over the test
      cases that have at least k trials.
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
          The release. Never null.
      - name: k
        data_type: bigint
        description: >-
          The number of trials. Never null.
      - name: case_count
        data_type: bigint
        description: >-
          Test cases with at least k trials. Never null.
      - name: all_pass_rate
        data_type: *double
        description: >-
          pass^k, the chance that k trials of a case all pass, 0 to 1. Never null.
      - name: all_pass_rate_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: all_pass_rate_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: all_pass_rate_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: any_pass_rate
        data_type: *double
        description: >-
          pass@k, the chance that any of them passes, 0 to 1. Never null.
      - name: any_pass_rate_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: any_pass_rate_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: any_pass_rate_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: flaky_case_count
        data_type: bigint
        description: >-
          Test cases of the release that both passed and failed. The same for each k. Never null.
      - name: trial_variance
        data_type: *double
        description: >-
          The mean variance of a verdict between a case's trials. Null without repeats.
      - name: judge_variance
        data_type: *double
        description: >-
          The same between the judge's scores of one text. Null where no text was scored twice.
      - name: judge_noise_share
        data_type: *double
        description: >-
          The judge's share of the noise between trials, 0 to 1. Null unless cases were answered
          again and texts scored again.

  - name: judge_anchor__win_rates
    description: >-
      One row per app, rubric, judge version, release and the release that it was held against in
      pairwise verdicts. Both directions of a pair have a row.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: judge_version
        data_type: string
        description: '{{ doc("judge_anchor__judge_version") }}'
      - name: release
        data_type: string
        description: >-
          The release. Never null.
      - name: against
        data_type: string
        description: >-
          The other release. Never null.
      - name: case_count
        data_type: bigint
        description: >-
          Cases with a readable verdict. Never null.
      - name: missing_case_count
        data_type: bigint
        description: >-
          Cases with none. Never null.
      - name: win_rate
        data_type: *double
        description: >-
          The share of cases that `release` wins, 0 to 1. A tie is half a win, and each order of
          showing counts for half. Null without a readable verdict.
      - name: win_rate_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: win_rate_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: win_rate_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: position_bias
        data_type: *double
        description: >-
          Half the difference between the win rates when shown first and second, -0.5 to 0.5.
          Positive favours the first. Null with one order.
      - name: position_bias_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: position_bias_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: position_bias_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: order_disagreement_rate
        data_type: *double
        description: >-
          Of the cases judged in both orders, the share whose orders differ. Null without any.
      - name: cases_needed
        data_type: bigint
        description: >-
          How many cases would show this win rate, or one of 60%, four times in five. Null unless
          the finding is `no_change` or `too_few`.
      - name: decision
        data_type: string
        description: '{{ doc("judge_anchor__decision") }}'
      - name: finding
        data_type: string
        description: >-
          `wins`, `loses`, `no_change`, `too_few` or `one_order`. The rubrics and judges of a pair
          share alpha. Never null.
      - name: summary
        data_type: string
        description: >-
          The row in plain sentences. Never null.
      - name: status
        data_type: string
        description: >-
          `ok`; `one_order` where the release was always shown in the same place; `too_few_cases`;
          or `no_verdicts`. Never null.

  - name: judge_anchor__panel_members
    description: >-
      One row per app, rubric, basis, label, panel and member. A panel is several judges that score
      the same outputs at the same time.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: basis
        data_type: string
        description: >-
          `period` or `release`. Never null.
      - name: label
        data_type: string
        description: >-
          The period's first day, or the release. Never null.
      - name: panel
        data_type: string
        description: >-
          The panel's name, which is its judge version elsewhere. Never null.
      - name: judge_version
        data_type: string
        description: >-
          The member. Never null.
      - name: previous_label
        data_type: string
        description: >-
          The period or release before. Null for the first.
      - name: scored_count
        data_type: bigint
        description: >-
          The member's readable scores. Never null.
      - name: pass_rate
        data_type: *double
        description: >-
          The share of them that pass. Never null.
      - name: total_shift
        data_type: *double
        description: >-
          Its change since `previous_label`, -1 to 1, with the traffic left in. Null where the panel
          is new.
      - name: agreement_rate
        data_type: *double
        description: >-
          The share of its verdicts that every other member gave too. Never null.
