{# The staging macros are DuckDB SQL. `evalstrata init` also renders them with plain Jinja, so they only write text.
   Their inner columns start with an underscore, because the check of blindness follows columns by name. #}

{% macro read_export(path) -%}
    {#- A file, or a pattern of files, as a relation. The path is from the project's folder. -#}
    {%- set is_absolute = path.startswith('/') or ':' in path -%}
    {%- set files = evalstrata.text_literal(path if is_absolute or not execute else adapter.config.project_root ~ '/' ~ path) -%}
    {%- set kind = path.lower().removesuffix('.gz').rpartition('.')[2] -%}
    {%- if execute and not run_query('select count(*) from glob(' ~ files ~ ')')[0][0] -%}
        {%- do exceptions.raise_compiler_error(
            path ~ ' is missing. Exports stay out of git: put it back'
            ~ (' with `evalstrata load FILE`.' if path == 'data/export.parquet' else '.')
        ) -%}
    {%- endif -%}
    {%- if kind == 'parquet' -%}
        read_parquet({{ files }}, union_by_name = true)
    {%- elif kind in ('csv', 'tsv') -%}
        read_csv({{ files }}, union_by_name = true, header = true, all_varchar = true, max_line_size = 20000000)
    {%- elif kind in ('json', 'jsonl', 'ndjson') -%}
        read_json({{ files }}, union_by_name = true, sample_size = -1, maximum_depth = 1)
    {%- else -%}
        {%- do exceptions.raise_compiler_error('read_export needs a path that ends in .parquet, .csv, .tsv, .json or .jsonl.') -%}
    {%- endif -%}
{%- endmacro %}


{% macro read_time(value, formats=[], zone='UTC') -%}
    {#- Text as a time in UTC, or null. ISO 8601 and Unix times need no format. `zone` is for times that state none. -#}
    {%- set written = 'trim(cast(' ~ value ~ ' as varchar))' -%}
    {%- set local -%}
        {%- if formats %}coalesce(try_strptime({{ written }}, {{ formats }}), {% endif -%}
        case when regexp_matches({{ written }}, '^[0-9]{4}[-/]') then try_cast({{ written }} as timestamp) end
        {{- ')' if formats -}}
    {%- endset -%}
    case
        when regexp_matches({{ written }}, '^[0-9]{4}[-/].*:[0-9.]+ ?(Z|UTC|[+-][0-9:]+)$')
            then make_timestamp(epoch_us(try_cast(regexp_replace(
                {{ written }}, '([ T][0-9]+:[0-9]+) ?(Z|UTC|[+-][0-9:]+)$', '\1:00\2'
            ).regexp_replace(' ([+-])', '\1') as timestamptz)))
        {#- Seconds, or thousandths, millionths or billionths of them, from 2001 on. #}
        when regexp_full_match({{ written }}, '[0-9]{10}([.][0-9]+|([0-9]{3}){0,3})')
            then make_timestamp(try_cast(rpad(replace({{ written }}, '.', ''), 16, '0') as bigint))
        else {{ local if zone == 'UTC' else 'make_timestamp(epoch_us(timezone(' ~ evalstrata.text_literal(zone) ~ ', ' ~ local ~ ')))' }}
    end
{%- endmacro %}


{% macro unless_blank(value) -%}
    nullif(trim(cast({{ value }} as varchar)), '')
{%- endmacro %}


{% macro as_text(value) -%}
    {#- Text as it is, and a list or a struct as JSON. -#}
    json_extract_string(to_json({{ value }}), '$')
{%- endmacro %}


{% macro json_field(object, keys) -%}
    {#- The first of these that is there, as text. A key may be a path, such as function/name. -#}
    list_any_value(json_extract_string({{ object }}, ['/{{ keys | join("', '/") }}']))
{%- endmacro %}


{% macro json_items(text) -%}
    try_cast(try_cast({{ text }} as json) as json[])
{%- endmacro %}


{% macro json_fields(text) -%}
    {#- An object as a map of texts, in which a nested value is JSON and an absent one is null. -#}
    coalesce(try_cast(try_cast({{ text }} as json) as map(varchar, varchar)), map {})
{%- endmacro %}


{% macro fields_under(fields, prefix, entry='_entry') -%}
    map_from_entries([
        (substr({{ entry }}.key, length({{ prefix }}) + 1), {{ entry }}.value)
        for {{ entry }} in map_entries({{ fields }}) if starts_with({{ entry }}.key, {{ prefix }})
    ])
{%- endmacro %}


{% macro numbered_fields(fields, name, tag='') -%}
    {#- A list of maps from the keys name.0.a, name.0.b, name.1.a and so on. `tag` keeps nested calls apart. -#}
    {%- set prefix = "'" ~ name ~ ".'" -%}
    [
        {{ evalstrata.fields_under(fields, '(' ~ prefix ~ ' || _index' ~ tag ~ " || '.')", '_entry' ~ tag) }}
        for _index{{ tag }} in list_sort(list_distinct([
            try_cast(split_part(substr(_key{{ tag }}, {{ name | length + 2 }}), '.', 1) as integer)
            for _key{{ tag }} in map_keys({{ fields }}) if starts_with(_key{{ tag }}, {{ prefix }})
        ]))
    ]
{%- endmacro %}
