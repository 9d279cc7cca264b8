{# The detectors themselves are in src/evalstrata/audit/macros/. #}

{% macro detect(name, text='text') -%}
    {#- A detector as a condition, for a stratum or any other SQL. The same at parse time, so it shares the scan. -#}
    {%- set settings = evalstrata.plan_section('detectors') -%}
    {%- set names = evalstrata.detector_names(settings).split() -%}
    {%- set condition = evalstrata.detector_sql(name, settings, text) -%}
    {%- set reads_text = settings.custom is iterable
        and settings.custom | select('mapping') | selectattr('name', 'eq', name) | selectattr('sql') | list -%}
    {%- set needed = {'misspelled_product': '`products`, a list with a name of five letters or more', 'missing_id': '`id_pattern`'} -%}
    {%- set fault =
        'does not exist. The detectors are ' ~ names | join(', ') if name not in names
        else 'is off. Under `detectors` in the plan, give it ' ~ needed.get(name, 'a `pattern` or `sql`') if not condition
        else 'is SQL on the column `text`, and cannot read ' ~ text if reads_text and text != 'text' -%}
    {%- if fault -%}
        {%- do exceptions.raise_compiler_error('The detector ' ~ name ~ ' ' ~ fault ~ '.') -%}
    {%- endif -%}
    {{ condition }}
{%- endmacro %}


{% macro plan_section(key) %}
    {% set written = evalstrata.written_plan() %}
    {{ return(written[key] if written is mapping and written.get(key) is mapping else {}) }}
{% endmacro %}


{% macro audit_cell() -%}
    {{ evalstrata.cell_sql(evalstrata.plan_section('detectors')) if execute }}
{%- endmacro %}


{% macro audit_traffic_key() -%}
    {#- Tells counts that were made under another window or other detectors. -#}
    {{ local_md5([evalstrata.plan().conversations, evalstrata.in_window(), evalstrata.audit_cell()] | join('|')) }}
{%- endmacro %}
