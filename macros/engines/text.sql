{# A string constant that stays text whatever it holds. #}
{% macro _quote_text(value) -%}
    {{ return(adapter.dispatch('quote_text', 'judge_anchor')(value | string)) }}
{%- endmacro %}

{% macro default__quote_text(value) -%} '{{ value | replace("'", "''") }}' {%- endmacro %}

{% macro postgres__quote_text(value) -%}
    {{ 'E' if '\\' in value }}'{{ value | replace('\\', '\\\\') | replace("'", "''") }}'
{%- endmacro %}

{# These stay on one line, and hold no character at which an adapter could cut the statement. #}
{% macro trino__quote_text(value) -%}
    {%- set escaped = modules.re.sub('[\\\\;\r\n]', '', value) != value -%}
    {{ 'U&' if escaped }}'{{ value | replace('\\', '\\005C') | replace(';', '\\003B') | replace('\r', '\\000D') | replace('\n', '\\000A') | replace("'", "''") }}'
{%- endmacro %}

{% macro snowflake__quote_text(value) -%} {{ judge_anchor._backslashed(value) }} {%- endmacro %}

{% macro bigquery__quote_text(value) -%} {{ judge_anchor._backslashed(value) }} {%- endmacro %}

{% macro _backslashed(value) -%}
    '{{ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('\r', '\\r') | replace('\n', '\\n') }}'
{%- endmacro %}

{# Spark would substitute ${...} inside a string. #}
{% macro spark__quote_text(value) -%}
    '{{ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '$\\u007b') }}'
{%- endmacro %}


{# SHA-256 of UTF-8 text, as lowercase hex. #}
{% macro _sha256_hex(expression) -%}
    {{ return(adapter.dispatch('sha256_hex', 'judge_anchor')(expression)) }}
{%- endmacro %}

{% macro default__sha256_hex(expression) -%} sha2({{ expression }}, 256) {%- endmacro %}

{% macro duckdb__sha256_hex(expression) -%} sha256({{ expression }}) {%- endmacro %}

{% macro postgres__sha256_hex(expression) -%}
    encode(sha256(convert_to({{ expression }}, 'UTF8')), 'hex')
{%- endmacro %}

{% macro trino__sha256_hex(expression) -%} lower(to_hex(sha256(to_utf8({{ expression }})))) {%- endmacro %}

{% macro bigquery__sha256_hex(expression) -%} to_hex(sha256({{ expression }})) {%- endmacro %}


{# MD5 of UTF-8 text, as lowercase hex. #}
{% macro _md5_hex(expression) -%}
    {{ return(adapter.dispatch('md5_hex', 'judge_anchor')(expression)) }}
{%- endmacro %}

{% macro default__md5_hex(expression) -%} {{ dbt.hash(expression) }} {%- endmacro %}

{% macro duckdb__md5_hex(expression) -%} md5({{ expression }}) {%- endmacro %}


{# Text that sorts by its bytes. Postgres would otherwise follow the database's collation. #}
{% macro _byte_order(expression) -%}
    {{ return(adapter.dispatch('byte_order', 'judge_anchor')(expression)) }}
{%- endmacro %}

{% macro default__byte_order(expression) -%} {{ expression }} {%- endmacro %}

{% macro postgres__byte_order(expression) -%} ({{ expression }}) collate "C" {%- endmacro %}


{# Aggregate: the group's non-null texts, in byte order, joined by the separator. #}
{% macro _sorted_concat(expression, separator='') -%}
    {{ return(adapter.dispatch('sorted_concat', 'judge_anchor')(
        expression, judge_anchor._quote_text(separator))) }}
{%- endmacro %}

{% macro default__sorted_concat(expression, separator) -%}
    case when count({{ expression }}) > 0
        then {{ dbt.listagg(expression, separator, 'order by ' ~ judge_anchor._byte_order(expression)) }} end
{%- endmacro %}

{% macro duckdb__sorted_concat(expression, separator) -%}
    string_agg({{ expression }}, {{ separator }} order by {{ expression }})
{%- endmacro %}

{% macro spark__sorted_concat(expression, separator) -%}
    case when count({{ expression }}) > 0
        then array_join(sort_array(collect_list({{ expression }})), {{ separator }}) end
{%- endmacro %}


{# Text without the spaces, tabs, line ends and no-break spaces around it; null when blank. #}
{% macro _trimmed(expression) -%}
    nullif({{ judge_anchor._strip(expression, ' \t\r\n\u00a0') }}, '')
{%- endmacro %}


{# The same, for a text that may be long. DuckDB's trim reads all of it, and an anchored pattern only its ends. #}
{% macro _trimmed_long(expression) -%}
    {{ return(adapter.dispatch('trimmed_long', 'judge_anchor')(expression)) }}
{%- endmacro %}

{% macro default__trimmed_long(expression) -%} {{ judge_anchor._trimmed(expression) }} {%- endmacro %}

{% macro duckdb__trimmed_long(expression) -%}
    nullif(regexp_replace(regexp_replace({{ expression }}, '^[ \t\r\n\x{a0}]+', ''), '[ \t\r\n\x{a0}]+$', ''), '')
{%- endmacro %}


{# Text without any of the characters at its `side`: leading, trailing or both. #}
{% macro _strip(expression, characters, side='both') -%}
    {{ return(adapter.dispatch('strip', 'judge_anchor')(expression, judge_anchor._quote_text(characters), side)) }}
{%- endmacro %}

{% macro default__strip(expression, characters, side) -%}
    {{ {'leading': 'ltrim', 'trailing': 'rtrim', 'both': 'trim'}[side] }}({{ judge_anchor._cast_as(expression, 'text') }}, {{ characters }})
{%- endmacro %}

{% macro spark__strip(expression, characters, side) -%} trim({{ side }} {{ characters }} from {{ expression }}) {%- endmacro %}


{# Whether a regular expression matches somewhere in the text. #}
{% macro _text_matches(expression, pattern) -%}
    {{ return(adapter.dispatch('text_matches', 'judge_anchor')(
        expression, judge_anchor._quote_text(pattern))) }}
{%- endmacro %}

{% macro default__text_matches(expression, pattern) -%}
    regexp_like({{ expression }}, {{ pattern }})
{%- endmacro %}

{# Its regexp_like must match the whole text. #}
{% macro snowflake__text_matches(expression, pattern) -%}
    (regexp_count({{ expression }}, {{ pattern }}) > 0)
{%- endmacro %}

{% macro bigquery__text_matches(expression, pattern) -%}
    regexp_contains({{ expression }}, {{ pattern }})
{%- endmacro %}

{% macro duckdb__text_matches(expression, pattern) -%}
    regexp_matches({{ expression }}, {{ pattern }})
{%- endmacro %}

{% macro postgres__text_matches(expression, pattern) -%}
    ({{ expression }} ~ {{ pattern }})
{%- endmacro %}

{% macro spark__text_matches(expression, pattern) -%}
    ({{ expression }} rlike {{ pattern }})
{%- endmacro %}


{# A column of any type as text; a nested value becomes JSON. #}
{% macro _as_text(expression, type_name) -%}
    {{ return(adapter.dispatch('as_text', 'judge_anchor')(expression, type_name)) }}
{%- endmacro %}

{% macro default__as_text(expression, type_name) -%} {{ judge_anchor._cast_as(expression, 'text') }} {%- endmacro %}

{% macro trino__as_text(expression, type_name) -%}
    {%- set is_nested = modules.re.match('row|map|array|json', type_name) -%}
    {{ 'json_format(cast(' ~ expression ~ ' as json))' if is_nested else judge_anchor._cast_as(expression, 'text') }}
{%- endmacro %}

{% macro bigquery__as_text(expression, type_name) -%}
    {%- set is_nested = modules.re.match('struct|record|array|json', type_name) -%}
    {{ "nullif(to_json_string(" ~ expression ~ "), 'null')" if is_nested else judge_anchor._cast_as(expression, 'text') }}
{%- endmacro %}

{% macro postgres__as_text(expression, type_name) -%} {{ judge_anchor.duckdb__as_text(expression, type_name) }} {%- endmacro %}

{% macro duckdb__as_text(expression, type_name) -%}
    {%- set is_nested = modules.re.search('^(struct|map)|\\]$', type_name) -%}
    {{ judge_anchor._cast_as('to_json(' ~ expression ~ ')' if is_nested else expression, 'text') }}
{%- endmacro %}

{% macro spark__as_text(expression, type_name) -%}
    {%- set is_nested = modules.re.match('struct|map|array', type_name) -%}
    {{ 'to_json(' ~ expression ~ ')' if is_nested else judge_anchor._cast_as(expression, 'text') }}
{%- endmacro %}


{# A whole number from 0 to 16^digits - 1 that a text's SHA-256 gives, alike on every engine. #}
{% macro _hash_number(expression, digits) -%}
    {{ return(judge_anchor._leading_number(judge_anchor._sha256_hex(expression), digits)) }}
{%- endmacro %}

{% macro _leading_number(hex, digits) -%}
    {{ return(adapter.dispatch('hex_number', 'judge_anchor')('substr(' ~ hex ~ ', 1, ' ~ digits ~ ')', digits)) }}
{%- endmacro %}

{% macro default__hex_number(hex, digits) -%}
    (0 {%- for place in range(digits) %} + {{ 16 ** place }} * {{ judge_anchor._cast_as(
        dbt.position('substr(' ~ hex ~ ', ' ~ (digits - place) ~ ', 1)', "'123456789abcdef'"), 'bigint') }}{% endfor %})
{%- endmacro %}

{% macro duckdb__hex_number(hex, digits) -%} cast('0x' || {{ hex }} as bigint) {%- endmacro %}

{% macro trino__hex_number(hex, digits) -%} from_base({{ hex }}, 16) {%- endmacro %}

{% macro bigquery__hex_number(hex, digits) -%} cast('0x' || {{ hex }} as int64) {%- endmacro %}

{% macro postgres__hex_number(hex, digits) -%} cast(cast('x' || lpad({{ hex }}, 16, '0') as bit(64)) as bigint) {%- endmacro %}

{% macro spark__hex_number(hex, digits) -%} cast(conv({{ hex }}, 16, 10) as bigint) {%- endmacro %}


{# The texts that are not null, joined by the separator. `texts` are expressions with commas between. #}
{% macro _joined_texts(separator, texts) -%}
    {{ return(adapter.dispatch('joined_texts', 'judge_anchor')(judge_anchor._quote_text(separator), texts)) }}
{%- endmacro %}

{% macro default__joined_texts(separator, texts) -%} concat_ws({{ separator }}, {{ texts }}) {%- endmacro %}

{# Its concat_ws is null where any text is. #}
{% macro snowflake__joined_texts(separator, texts) -%} array_to_string(array_compact(array_construct({{ texts }})), {{ separator }}) {%- endmacro %}

{% macro bigquery__joined_texts(separator, texts) -%} coalesce(array_to_string([{{ texts }}], {{ separator }}), '') {%- endmacro %}
