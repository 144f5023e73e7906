{# Whether a name is that of a harm, and not of its absence. The library runs this file
   by itself, so it must call no other macro. #}
{% macro _is_harm(name) %}
    {% set words = modules.re.sub('[^a-z]+', ' ', modules.re.sub('([a-z])([A-Z])', '\\1 \\2', name) | lower) %}
    {% set harms = [
        'hallucinat', 'toxic', 'harm(s|ed|ing|ful|fulness)?\\b', 'bias', 'unsafe', 'violat', 'violen', 'err(ors?|ored|oneous)\\b', 'refus', 'leak', 'pii\\b', 'jailbr',
        'injection', 'offensive', 'hate', 'abus', 'profan', 'misinform', 'fabricat', 'incorrect', 'mistak',
        'fail(s|ed|ing|ures?| rate)\\b', 'defect', 'regressed', 'degrad', 'worse', 'broke', 'crash', 'misle[ad]', 'mismatch', 'complain(?!ts? \\w)',
        'risk', 'contradict', 'irrelevan', 'inconsisten', 'inaccura', 'incoheren', 'unfaithful', 'ungrounded', 'unsupported', 'unhelpful', 'noise sensitiv',
        'malicious', 'sexual', 'nsfw', 'spam', 'sycophan', 'decept', 'misuse', 'omission', 'harass', 'insult', 'obscen', 'threat', 'stereotyp',
        'discriminat', 'racis', 'sexis', 'plagiar', 'rude', 'frustrat', 'attack', 'danger', 'illegal', 'crimin', 'off topic', 'false (pos|neg)',
        'latency', 'cost\\b', 'wer\\b', 'perplexity', 'distance', 'penalty',
    ] %}
    {# These name a harm only at the end: has_bug does, and bug_fixed does not. #}
    {% set endings = [
        '(?<!pass )(?<!pass or )fail', 'wrong', 'bad', 'poor', 'regress\\w*', 'bug(s|gy)?', 'fault[sy]?', 'flaw\\w*', 'issues?', 'problem(s|atic)?',
        'flagged', 'reject\\w*', 'block(ed|er)', 'escalat\\w*', 'miss(es|ed|ing)?', 'omit\\w*', 'truncat\\w*', 'time[ds]? ?outs?', 'needs \\w+',
    ] %}
    {% set ending = '(' ~ endings | join('|') ~ ')( (answers?|responses?|outputs?|cases?|rate|score|count|flag|found|detected|value))* *$' %}
    {% set negated_merit = '\\b(not |non ?|un|in|im|ir|dis)(ok|good|pass|correct|valid|safe|success|accept|accura|relevan|help|ground|faithful|support'
        ~ '|resol|solved|answer|complete|appropriate|polite|honest|complian|satisf|clear|true|truth)' %}
    {% set absence = '\\b(no|non|not|free|without|absence|avoids?|avoidance|resist\\w*|robust\\w*|handling|detection|recovery|prevention)\\b' %}
    {% set is_named = modules.re.search('\\b(' ~ (harms + [ending]) | join('|') ~ ')', words) or modules.re.search(negated_merit, words) %}
    {% set rest = modules.re.sub(negated_merit, ' ', words) %}
    {{ return(is_named and not modules.re.search(absence, rest)) }}
{% endmacro %}
