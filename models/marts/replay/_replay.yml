models:
  - name: judge_anchor__replay_queue
    description: >-
      One row per anchor set and anchor whose input today's product should answer again. Add each
      answer to your outputs with this `output_id` as its `replay_of`, and score it with the live
      judge.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: output_id
        data_type: string
        description: '{{ doc("judge_anchor__output_id") }}'
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: input_text
        data_type: string
        description: >-
          The frozen input. Null where the outputs had none.
      - name: release
        data_type: string
        description: >-
          The release that should answer. Null where a period asks.
      - name: reason
        data_type: string
        description: >-
          `finding` where scores rose or fell and only a replay can say why, `suspected` where a live
          release may have changed them, also after one replay that could not tell, or `alarm` for an
          open alarm on the system. Never null.

  - name: judge_anchor__replay_flips
    description: >-
      One row per replayed anchor set, rubric, period or release that the replay stands for, and
      anchor whose new answer has another verdict than the frozen one, under one judge.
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
      - name: basis
        data_type: string
        description: >-
          `period` or `release`. Never null.
      - name: label
        data_type: string
        description: >-
          The period's first day, or the release. Never null.
      - name: output_id
        data_type: string
        description: >-
          The anchor. Never null.
      - name: replay_id
        data_type: string
        description: >-
          The new answer's id. Never null.
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: frozen_pass_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: >-
          The frozen verdict, 1 or 0. Never null.
      - name: previous_pass_rate
        data_type: *double
        description: >-
          The frozen answer's verdict under the replay's judge. Never null.
      - name: pass_rate
        data_type: *double
        description: >-
          The new answer's, or the mean of several. Never null.
      - name: flip
        data_type: string
        description: >-
          `pass_to_fail` or `fail_to_pass`. Never null.
      - name: cause
        data_type: string
        description: >-
          `product`, or `noise` where the two answers have the same text. Never null.
