{# The hook of the ledger of items: freezes every set that is due. It runs in one transaction under the
   ledgers' lock, and writes the seals last, so a set is whole or absent. #}
{% macro _freeze_due_sets() %}
    {% set ledgers = {
        'staged_outputs': ref('judge_anchor', 'stg_judge_anchor__outputs'),
        'items': judge_anchor._ledger_relation('ledger_judge_anchor__anchor_items'),
    } %}
    {% for part, name in {
        'verdicts': 'anchor_verdicts', 'baselines': 'anchor_baselines', 'seals': 'anchor_seals', 'erasures': 'erasures',
        'outputs': 'outputs', 'scores': 'scores', 'reads': 'source_reads',
    }.items() %}
        {% do ledgers.update({part: judge_anchor._own_ledger('ledger_judge_anchor__' ~ name)}) %}
    {% endfor %}
    {% if not judge_anchor._is_recording() %}{{ return('') }}{% endif %}

    {% do judge_anchor._refuse_changed_definitions(ledgers) %}
    {% set due = judge_anchor._due_sets(ledgers) %}
    {% do judge_anchor._refuse_moved_ledgers(due, ledgers.seals) if due %}
    {% do judge_anchor._check_primitives() if due %}
    {% set drawn = judge_anchor._freeze_sets(due, ledgers) if due else {} %}
    {# A pin does not say which format made it. Format 2 knew no case_id or panel, and format 1 no cluster or release. #}
    {% for recipe in [2, 1] %}
        {% set mismatched = [] %}
        {% for entry in due if entry.digest and not drawn[entry.name].is_frozen and not (entry.release and recipe == 1) %}
            {% do mismatched.append(entry) %}
        {% endfor %}
        {% for name, outcome in (judge_anchor._freeze_sets(mismatched, ledgers, recipe) if mismatched else {}).items() if outcome.is_frozen %}
            {% do drawn.update({name: outcome}) %}
        {% endfor %}
    {% endfor %}
    {% do judge_anchor._log_freezes(due, drawn) %}
    {% do judge_anchor._warn_of_unpinned_sets(ledgers.seals, due | map(attribute='name') | list) %}
    {{ return('') }}
{% endmacro %}


{# Draws the sets, and writes those that are whole and match any pin. One that differs from its pin
   is not written, so that the pinned set can still be restored; the marts report it as tampered.
   Gives each set's size, eligible_count, digest and is_frozen. #}
{% macro _freeze_sets(entries, ledgers, recipe=3) %}
    {% set is_recipe_1 = recipe == 1 %}
    {% set scratch = {'sets': '(select * from (' ~ judge_anchor._set_definitions(entries) ~ ') as definitions)'} %}
    {% set steps = [] %}
    {% set keep = judge_anchor._keep_step %}
    {% do keep(scratch, steps, 'scores', judge_anchor._window_scores(entries, ledgers, recipe)) %}
    {% do keep(scratch, steps, 'sorted', judge_anchor._sorted_window_scores(scratch, recipe)) %}
    {% do scratch.update(answers='(' ~ judge_anchor._window_answers(entries, scratch) ~ ')') %}
    {% do keep(scratch, steps, 'baselines', judge_anchor._frozen_baselines(scratch)) %}
    {% set history %}
        select scores.*, outputs.release, outputs.created_at, 1 as row_count
        from ({{ judge_anchor._placed_scores(ledgers.scores, "coalesce(role, 'live') = 'live'") }}) as scores
        inner join ({{ judge_anchor._placed_outputs(ledgers.outputs) }}) as outputs on scores.output_id = outputs.output_id
    {% endset %}
    {% do judge_anchor._check_scales('select *, output_count as row_count from ' ~ scratch.baselines, history) %}
    {% do keep(scratch, steps, 'eligible', judge_anchor._with_zero_counts(
        judge_anchor._eligible_outputs(entries, scratch, ledgers, is_recipe_1), scratch.sets)) %}
    {% set sized = judge_anchor._sized_entries(entries, scratch) %}
    {% do keep(scratch, steps, 'sets', judge_anchor._set_definitions(sized)) %}
    {% do keep(scratch, steps, 'drawn', judge_anchor._draw(scratch.eligible, scratch.sets)) %}
    {% do keep(scratch, steps, 'verdicts', judge_anchor._frozen_verdicts(scratch)) %}
    {% do keep(scratch, steps, 'items', judge_anchor._frozen_items(entries, scratch, ledgers)) %}
    {% do keep(scratch, steps, 'seals', judge_anchor._new_seals(scratch)) %}

    {% set digests = dict(run_query('select anchor_set, digest from ' ~ scratch.seals).rows | map('list')) %}
    {% set outcomes = {} %}
    {% for entry in sized %}
        {% set digest = digests.get(entry.name) %}
        {% do outcomes.update({entry.name: dict(entry, digest=digest, is_frozen=digest is not none and digest == (entry.digest or digest))}) %}
    {% endfor %}
    {% set accepted = outcomes.values() | selectattr('is_frozen') | map(attribute='name') | list %}
    {% for part in ['items', 'verdicts', 'baselines', 'seals'] if accepted %}
        {% set new_rows %}
            select * from {{ scratch[part] }} as part
            where {{ judge_anchor._is_among('anchor_set', accepted) }}
                -- Without transactions, an interrupted freeze may have written this part already.
                and not exists (select 1 from {{ ledgers[part] }} as ledger where ledger.anchor_set = part.anchor_set)
        {% endset %}
        {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__anchor_' ~ part, new_rows)) %}
    {% endfor %}
    {% do judge_anchor._drop_scratch(steps) %}
    {{ return(outcomes) }}
{% endmacro %}


{% macro _keep_step(scratch, steps, name, query) %}
    {% do steps.append(judge_anchor._create_scratch(name, query)) %}
    {% do scratch.update({name: steps[-1]}) %}
{% endmacro %}


{# The entries with their eligible_count, and with a number as their size. A series takes what each
   slice has, and gives up the segments' minimums where they do not fit; any other set then stops. #}
{% macro _sized_entries(entries, scratch) %}
    {% set query %}
        select anchor_set, count(*) as segment_count, sum(minimum) as needed, sum(eligible_count) as eligible_count
        from ({{ judge_anchor._segment_minimums(scratch.eligible, scratch.sets) }}) as segments
        group by anchor_set
    {% endset %}
    {% set counts = {} %}
    {% for row in judge_anchor._fetch_rows(query) %}
        {% do counts.update({row.anchor_set: row}) %}
    {% endfor %}
    {% set sized = [] %}
    {% for entry in entries %}
        {% set found = counts.get(entry.name, {'eligible_count': 0, 'needed': 0}) %}
        {% set most = judge_anchor._largest_set() if entry.size == 'all' else entry.size %}
        {% set fewest = entry.get('fewest', 1 if entry.size == 'all' else most) %}
        {% set size = [[found.eligible_count | int, most] | min, fewest] | max %}
        {% if found.needed > size and not entry.every %}
            {% do judge_anchor._stop(entry.name ~ ' has ' ~ found.segment_count | int ~ ' segments, whose min_per_segment places come to '
                ~ found.needed | int ~ ', more than its size of ' ~ size
                ~ '. Raise size, lower min_per_segment, or group the outputs into fewer segments.') %}
        {% endif %}
        {% do sized.append(dict(entry, size=size, eligible_count=found.eligible_count | int,
            min_per_segment=0 if found.needed > size else entry.min_per_segment)) %}
    {% endfor %}
    {{ return(sized) }}
{% endmacro %}


{% macro _log_freezes(due, drawn) %}
    {% for entry in due if not entry.every %}
        {% set outcome = drawn[entry.name] %}
        {% if outcome.is_frozen %}
            {% do log('judge-anchor: froze ' ~ entry.name ~ ': ' ~ outcome.size ~ ' of ' ~ outcome.eligible_count
                ~ ' eligible outputs. Pin it by adding this line to its entry:\n      digest: "' ~ outcome.digest ~ '"', info=true) %}
        {% elif entry.digest %}
            {% do log('judge-anchor: warning: ' ~ entry.name ~ ' is not frozen: the source now gives '
                ~ ('the digest ' ~ outcome.digest if outcome.digest else 'too few outputs')
                ~ ', not the pinned set. Load that with judge-anchor restore <folder>, or add a set under a new name.', info=true) %}
        {% else %}
            {% do log('judge-anchor: warning: ' ~ entry.name ~ ' is not frozen: it needs ' ~ outcome.size ~ ' outputs with a readable live score, '
                ~ 'and its window holds ' ~ outcome.eligible_count ~ '. Widen the window or lower size.', info=true) %}
        {% endif %}
    {% endfor %}
    {% for series, outcomes in drawn.values() | selectattr('every') | selectattr('is_frozen') | groupby('series', case_sensitive=true) %}
        {% do log('judge-anchor: froze ' ~ outcomes | length ~ ' set(s) of the series ' ~ series ~ ', up to ' ~ outcomes[-1].name ~ '.', info=true) %}
    {% endfor %}
{% endmacro %}


{# In the log, and not as a test, which would fail the projects that run with --warn-error. #}
{% macro _warn_of_unpinned_sets(seals, just_frozen) %}
    {% set unpinned = judge_anchor._anchor_sets() | rejectattr('every') | rejectattr('digest') | map(attribute='name') | list %}
    {% set query = 'select anchor_set, digest from ' ~ seals ~ ' where ' ~ judge_anchor._is_among('anchor_set', unpinned) ~ ' order by anchor_set' %}
    {% for name, digest in run_query(query).rows %}
        {% do log('judge-anchor: warning: ' ~ name ~ ' is not pinned, so another target could freeze a different set under its name.'
            ~ ('' if name in just_frozen else ' Add this line to its entry:\n      digest: "' ~ digest ~ '"'), info=true) %}
    {% endfor %}
{% endmacro %}
