{% macro misspelled_product_sql(text, settings) -%}
    {#- A product's name with one slip. The slips are spelled out as a pattern, because the engines share no edit distance. -#}
    {%- set names = evalstrata.listed_texts(settings.get('products')).splitlines() -%}
    {%- set slips = [] -%}
    {%- for name in names if name | length >= 5 -%}{%- do slips.append(evalstrata.one_slip(name)) -%}{%- endfor -%}
    {%- if slips -%}
        {%- set correct = evalstrata.escaped_texts(settings.get('ordinary_words')).splitlines() -%}
        {%- for name in names -%}{%- do correct.append(evalstrata.regex_escape(name[:-1] if name.endswith('s') and not name.endswith('ss') else name)) -%}{%- endfor -%}
        {%- set spelled_right = evalstrata.any_word(correct, '(?:e?s)?') -%}
        {#- Twice, because a match takes the space that the next name starts with. -#}
        {%- set rest = evalstrata.regex_blank(evalstrata.regex_blank(text, spelled_right, true), spelled_right, true) -%}
        {#- Few enough patterns for PostgreSQL's cache of 32, each small enough for RE2's fast matcher. -#}
        {%- set patterns = [] -%}
        {%- for group in slips | batch(50) -%}{%- do patterns.append(evalstrata.any_word(group, '(?:e?s)?')) -%}{%- endfor -%}
        {%- for pattern in patterns -%}
            {{ ' or ' if not loop.first }}{{ evalstrata.matches_outside(text, pattern, rest, true) }}
        {%- endfor -%}
    {%- endif -%}
{%- endmacro %}


{% macro one_slip(name) -%}
    {#- After the first letter: a letter added, dropped or replaced, or two swapped. -#}
    {%- set slips = [evalstrata.regex_escape(name[1:]) ~ '[a-rt-z]'] -%}
    {%- for place in range(1, name | length) -%}
        {%- set before, here = evalstrata.regex_escape(name[1:place]), evalstrata.regex_escape(name[place]) -%}
        {%- set after = evalstrata.regex_escape(name[place + 1:]) -%}
        {%- do slips.append(before ~ '(?:[a-z]' ~ here ~ '|' ~ evalstrata.other_letter(name[place]) ~ ')?' ~ after) -%}
        {%- if after and name[place + 1] != name[place] -%}
            {%- do slips.append(before ~ evalstrata.regex_escape(name[place + 1] ~ name[place] ~ name[place + 2:])) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ evalstrata.regex_escape(name[0]) }}(?:{{ slips | join('|') }})
{%- endmacro %}


{% macro other_letter(letter) -%}
    {%- set before, _, after = 'abcdefghijklmnopqrstuvwxyz'.partition(letter) -%}
    [{{ 'a-' ~ before[-1] if before }}{{ after[0] ~ '-z' if after }}]
{%- endmacro %}
