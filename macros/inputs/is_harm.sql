{# Whether a name is that of a harm, and not of its absence. The library runs this file
   by itself, so it must call no other macro. #}
{% macro _is_harm(name) %}
    {% set words = modules.re.sub('[^a-z]+', ' ', modules.re.sub('([a-z])([A-Z])', '\\1 \\2', name) | lower) %}
    {% set harms = [
        'hallucinat', 'toxic', 'harm(s|ful|fulness)?\\b', 'bias', 'unsafe', 'violat', 'violen', 'errors?\\b', 'refus', 'leak', 'pii\\b', 'jailbr',
        'injection', 'offensive', 'hate', 'abus', 'profan', 'misinform', 'fabricat', 'incorrect', 'wrong( answers?| rate)? *$', 'mistake',
        'fail(ed|ures?| rate)\\b', 'defect',
        'risk', 'contradict', 'irrelevan', 'inconsisten', 'inaccura', 'incoheren', 'unfaithful', 'ungrounded', 'unsupported', 'unhelpful', 'noise sensitiv',
        'malicious', 'sexual', 'nsfw', 'spam', 'sycophan', 'decept', 'misuse', 'mislead', 'omission', 'harass', 'insult', 'obscen', 'threat', 'stereotyp',
        'discriminat', 'racis', 'sexis', 'plagiar', 'rude', 'frustrat', 'attack', 'danger', 'illegal', 'crimin', 'off topic', 'false (pos|neg)',
        'latency', 'cost\\b', 'wer\\b', 'perplexity', 'distance', 'penalty',
    ] %}
    {% set absence = '\\b(no|non|not|free|without|absence|avoids?|avoidance|resist\\w*|robust\\w*|handling|detection|recovery|prevention)\\b' %}
    {{ return(modules.re.search('\\b(' ~ harms | join('|') ~ ')', words) and not modules.re.search(absence, words)) }}
{% endmacro %}
