{% macro wants_freeze() %}
    {% set written = var('evalstrata_freeze', false) | string | lower %}
    {% if written not in ('true', 'false') %}
        {% do exceptions.raise_compiler_error('evalstrata_freeze must be true or false, not ' ~ written ~ '.') %}
    {% endif %}
    {{ return(written == 'true') }}
{% endmacro %}


{% macro reads_part_of_the_data() %}
    {{ return(true if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') else false) }}
{% endmacro %}


{% macro refuse_partial_freeze() %}
    {#- Stale or sampled tables upstream would freeze wrong shares for good. -#}
    {% if execute and evalstrata.wants_freeze() %}
        {% set unbuilt = evalstrata.unbuilt_upstream(model) %}
        {% set cause =
            '--empty and --sample read only part of the data' if evalstrata.reads_part_of_the_data()
            else 'this is `dbt ' ~ flags.WHICH ~ '`, not `dbt build`' if flags.WHICH != 'build'
            else 'this build leaves out ' ~ unbuilt[:5] | join(', ') if unbuilt %}
        {% if cause %}
            {% do exceptions.raise_compiler_error(
                'Nothing was frozen: ' ~ cause ~ '. A freeze builds whole every table that it reads. Run `evalstrata freeze`.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
