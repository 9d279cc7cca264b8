{% macro gated_run() %}
    {#- The run that `evalstrata_gate` names, or none. YAML reads 1.10 as 1.1, and an unset shell variable as null. -#}
    {% set run = var('evalstrata_gate', false) %}
    {% if run is not false and not (run is string and run | trim) %}
        {% do exceptions.raise_compiler_error(
            'evalstrata_gate is ' ~ (run or 'empty') ~ '. Give the name of a run in quotes, such as "{evalstrata_gate: \'1.10\'}".'
        ) %}
    {% endif %}
    {{ return(run or none) }}
{% endmacro %}


{% macro refuse_partial_gate() %}
    {#- A gate that is left out, or that reads the tables of an earlier command, would pass any release. -#}
    {% set needed = ['settings', 'sets', 'verdict_source', 'run_verdicts', 'gate_checks', 'gates'] %}
    {% if execute and evalstrata.gated_run() and flags.WHICH in ('build', 'run', 'test') %}
        {% set selected = selected_resources | map('replace', 'model.evalstrata.evalstrata__', '') | list %}
        {% if needed | reject('in', selected) | list or 'test.evalstrata.evalstrata__release_gate' not in selected %}
            {% do exceptions.raise_compiler_error(
                'This command cannot gate a release: it leaves out the scoring or its test. '
                ~ 'Run `dbt build`, whole or with --select tag:evalstrata_score.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
