{% macro written_plan() %}
    {#- A package's vars are every user's defaults, so the demo's plan has a var of its own. -#}
    {{ return(var('evalstrata_plan', var('evalstrata_demo_plan') if project_name == 'evalstrata' else none)) }}
{% endmacro %}


{% macro plan() %}
    {#- The keys that SQL needs. dbt parses before the library can validate, so this passes over what is malformed. -#}
    {% set written = evalstrata.written_plan() if evalstrata.written_plan() is mapping else {} %}
    {% set listed = written.get('strata') if written.get('strata') is iterable else [] %}
    {% set strata = listed | select('mapping') | selectattr('name', 'string') | list %}
    {% set modelled = [] %}
    {% for stratum in strata if stratum.name.isidentifier() and stratum.name | lower != 'other' %}
        {% do modelled.append(dict(stratum, model='stratum_' ~ stratum.name)) %}
    {% endfor %}
    {{ return({
        'name': written.get('name'),
        'seed': written.get('seed'),
        'conversations': written.get('conversations') if written.get('conversations') is string else none,
        'verdicts': written.get('verdicts') if written.get('verdicts') is string else none,
        'judge': written.get('judge') if written.get('judge') is string else none,
        'judge_cells': written.get('judge_cells') if written.get('judge') is string and written.get('judge_cells') is mapping,
        'modelled': modelled,
        'sampled': modelled | rejectattr('authored') | list,
    }) }}
{% endmacro %}


{% macro pool_size() %}
    {#- Room for the largest slice that the plan could ask for, its reserve, and repeat customers. -#}
    {% if not execute %}{{ return(0) }}{% endif %}
    {% set written = evalstrata.written_plan() %}
    {% set counts = [written.get('floor') or 8] %}
    {% set other = [] if written.strata | selectattr('name', 'eq', 'other') | list else [{}] %}
    {% for stratum in written.strata | list + other if not stratum.get('authored') %}
        {% set minutes = stratum.get('minutes_per_case') or written.get('minutes_per_case') or 6 %}
        {% do counts.append(stratum.get('target') or ((written.get('budget_minutes') or 0) / minutes) | int) %}
    {% endfor %}
    {{ return(500 + 4 * counts | max) }}
{% endmacro %}


{% macro window_start() %}{{ return(evalstrata.window_edge('start')) }}{% endmacro %}

{% macro window_end() %}{{ return(evalstrata.window_edge('end')) }}{% endmacro %}

{% macro window_edge(key) %}
    {% set written = evalstrata.written_plan() %}
    {% set edge = written.window[key] | string if written is mapping and written.window is mapping else '' %}
    {% if not modules.re.match('\d{4}-\d\d-\d\d', edge) %}{{ return('cast(null as timestamp)') }}{% endif %}
    {% set moment = modules.datetime.datetime.fromisoformat(edge) %}
    {% set in_utc = moment.astimezone(modules.pytz.utc).replace(tzinfo=none) if moment.tzinfo else moment %}
    {{ return("timestamp '" ~ in_utc ~ "'") }}
{% endmacro %}


{% macro in_window() -%}
    started_at >= {{ evalstrata.window_start() }} and started_at < {{ evalstrata.window_end() }}
{%- endmacro %}
