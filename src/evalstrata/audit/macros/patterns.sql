{# Regular expressions that mean the same on every engine. #}

{% macro regex_matches(text, pattern, any_case=false) -%}
    {{ adapter.dispatch('regex_matches', 'evalstrata')(text, pattern, any_case) }}
{%- endmacro %}
{% macro duckdb__regex_matches(text, pattern, any_case) -%}
    regexp_matches({{ text }}, {{ evalstrata.text_literal(('(?i)' if any_case else '') ~ pattern) }})
{%- endmacro %}
{% macro postgres__regex_matches(text, pattern, any_case) -%}
    ({{ text }} {{ '~*' if any_case else '~' }} {{ evalstrata.text_literal(pattern) }})
{%- endmacro %}
{% macro spark__regex_matches(text, pattern, any_case) -%}
    regexp_like({{ text }}, {{ evalstrata.text_literal(('(?iu)' if any_case else '') ~ pattern) }})
{%- endmacro %}


{# The text with two spaces in place of every match. #}
{% macro regex_blank(text, pattern, any_case=false) -%}
    {{ adapter.dispatch('regex_blank', 'evalstrata')(text, pattern, any_case) }}
{%- endmacro %}
{% macro default__regex_blank(text, pattern, any_case) -%}
    regexp_replace({{ text }}, {{ evalstrata.text_literal(pattern) }}, '  ', '{{ 'gi' if any_case else 'g' }}')
{%- endmacro %}
{% macro spark__regex_blank(text, pattern, any_case) -%}
    regexp_replace({{ text }}, {{ evalstrata.text_literal(('(?iu)' if any_case else '') ~ pattern) }}, '  ')
{%- endmacro %}


{% macro matches_outside(text, pattern, rest, any_case=false) -%}
    {#- `rest` is the text without some harmless parts. It is costly, so only the texts that match get that far. -#}
    case when {{ evalstrata.regex_matches(text, pattern, any_case) }}
        then {{ evalstrata.regex_matches(rest, pattern, any_case) }} else false end
{%- endmacro %}


{# Figures, and Latin, Greek and Cyrillic letters with their combining accents. #}
{% macro letters() -%} {{ '0-9A-Za-zÀ-ɏ\u0300-ӿ' }} {%- endmacro %}


{% macro any_word(patterns, ending='') -%}
    {#- A space also matches a no-break space, so no pattern may have one inside brackets. -#}
    {%- set edge = '[^' ~ evalstrata.letters() ~ ']' -%}
    (?:^|{{ edge }})(?:{{ patterns | join('|') | replace(' ', '[ \u00a0]') }}){{ ending }}(?:{{ edge }}|$)
{%- endmacro %}


{% macro regex_escape(text) -%}
    {%- for character in text -%}{{ '\\' if character in '\\.^$*+?()[]{}|' }}{{ character }}{%- endfor -%}
{%- endmacro %}


{% macro listed_texts(listed) -%}
    {#- A setting's entries in lower case, one a line. dbt parses before the plan is validated, so this passes over faults. -#}
    {%- set texts = [] -%}
    {%- for text in (listed if listed is iterable and listed is not string else []) if text is string and text.strip() -%}
        {%- do texts.append(text.lower().split() | join(' ')) -%}
    {%- endfor -%}
    {{ texts | unique | sort | join('\n') }}
{%- endmacro %}


{% macro escaped_texts(listed) -%}
    {{ evalstrata.regex_escape(evalstrata.listed_texts(listed)) }}
{%- endmacro %}
