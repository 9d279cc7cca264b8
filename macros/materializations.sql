{% materialization evalstrata_local, default, supported_languages=['python'] %}
    {#- Under `evalstrata build`: the command runs the model in its own process and writes the table back. -#}
    {% do run_hooks(pre_hooks) %}
    {% call statement('main', language='python') %}{{ compiled_code }}{% endcall %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}


{% materialization evalstrata_kept, default, supported_languages=['sql', 'python'] %}
    {#- Under plain dbt on a warehouse without Python models: the table stays as it was. A mart that
        does not exist yet is created empty, so that the user's models on top of it still build. -#}
    {% set command = '`evalstrata build --target ' ~ target.name ~ '`' %}
    {% if evalstrata.wants_freeze() or evalstrata.gated_run() %}
        {% do exceptions.raise_compiler_error(
            'Plain dbt cannot freeze or gate on ' ~ target.type ~ '. Give the same vars to ' ~ command ~ '.'
        ) %}
    {% endif %}
    {% if model.name == 'evalstrata__slices' %}
        {% do log('evalstrata: the marts are not up to date. To draw and score, run ' ~ command ~ '.', info=true) %}
    {% endif %}

    {% if model.language == 'sql' and load_relation(this) is none %}
        {% call statement('main') %}
            create table {{ this }} as select * from ({{ get_empty_schema_sql(model.columns) }}) as typed where false
        {% endcall %}
        {% do adapter.commit() %}
    {% else %}
        {% call noop_statement('main', 'KEPT') %}{% endcall %}
    {% endif %}
    {{ return({'relations': [this.incorporate(type='table')] if model.language == 'sql' else []}) }}
{% endmaterialization %}
