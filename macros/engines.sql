{# What differs between engines. Each macro gives the same result on all of them. #}

{% macro use_utc() %}{{ return(adapter.dispatch('use_utc', 'evalstrata')()) }}{% endmacro %}
{% macro default__use_utc() %}set local time zone 'UTC'{% endmacro %}
{% macro duckdb__use_utc() %}set session TimeZone = 'UTC'{% endmacro %}
{# Spark's zone is shared by every thread, so changing it would change the user's own models. #}
{% macro spark__use_utc() -%}
    {%- if execute and run_query('select current_timezone()')[0][0] not in ('UTC', 'Etc/UTC', 'GMT', 'Z', '+00:00') -%}
        {%- do exceptions.raise_compiler_error(
            'evalstrata needs Spark in UTC. In the profile, set server_side_parameters: {spark.sql.session.timeZone: UTC}.'
        ) -%}
    {%- endif -%}
    select 1
{%- endmacro %}


{% macro utc_date(moment) %}{{ return(adapter.dispatch('utc_date', 'evalstrata')(moment)) }}{% endmacro %}
{% macro default__utc_date(moment) %}cast({{ moment }} as date){% endmacro %}
{# Casting a zoned time goes through a calendar library, at many times the cost of the scan. #}
{% macro duckdb__utc_date(moment) %}cast(make_timestamp(epoch_us({{ moment }})) as date){% endmacro %}


{% macro rank_of_digest(digest) %}{{ return(adapter.dispatch('rank_of_digest', 'evalstrata')(digest)) }}{% endmacro %}
{% macro duckdb__rank_of_digest(digest) %}cast('0x' || substr({{ digest }}, 1, 15) as bigint){% endmacro %}
{% macro postgres__rank_of_digest(digest) %}cast(cast('x' || substr({{ digest }}, 1, 15) as bit(60)) as bigint){% endmacro %}
{% macro spark__rank_of_digest(digest) %}cast(conv(substr({{ digest }}, 1, 15), 16, 10) as bigint){% endmacro %}


{# Lower-case hex text that compares byte by byte. #}
{% macro hex_text(number) %}{{ return(adapter.dispatch('hex_text', 'evalstrata')(number)) }}{% endmacro %}
{% macro default__hex_text(number) %}lower(hex({{ number }})){% endmacro %}
{% macro postgres__hex_text(number) %}(to_hex({{ number }}) collate "C"){% endmacro %}


{# A narrow key that equal ids share. It only finds suspects: repeats are confirmed on the ids themselves. #}
{% macro id_key(id) %}{{ return(adapter.dispatch('id_key', 'evalstrata')(id)) }}{% endmacro %}
{% macro duckdb__id_key(id) %}hash({{ id }}){% endmacro %}
{% macro postgres__id_key(id) %}hashtextextended({{ id }}, 0){% endmacro %}
{% macro spark__id_key(id) %}xxhash64({{ id }}){% endmacro %}


{% macro text_literal(text) %}{{ return(adapter.dispatch('text_literal', 'evalstrata')(text | string)) }}{% endmacro %}
{% macro default__text_literal(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}
{# Spark reads backslashes as escapes, and replaces ${name} even inside a literal. #}
{% macro spark__text_literal(text) %}'{{ text | replace("\\", "\\\\") | replace("'", "\\'") | replace("${", "$\\u007b") }}'{% endmacro %}


{% macro as_double(number) %}{{ return(adapter.dispatch('as_double', 'evalstrata')(number)) }}{% endmacro %}
{% macro default__as_double(number) %}cast({{ number }} as double){% endmacro %}
{% macro postgres__as_double(number) %}cast({{ number }} as double precision){% endmacro %}


{# Text as a double, or null if it is no number. #}
{% macro try_double(text) %}{{ return(adapter.dispatch('try_double', 'evalstrata')(text)) }}{% endmacro %}
{% macro default__try_double(text) %}try_cast({{ text }} as double){% endmacro %}
{% macro postgres__try_double(text) -%}
    case when {{ text }} ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$' then cast({{ text }} as double precision) end
{%- endmacro %}
