-- One row that describes the user's models. It is built after them, and so is whatever reads it.
{% set plan = evalstrata.plan() %}
{% set names = [plan.conversations] + plan.modelled | map(attribute='model') | list %}
{% for name in names %}{% do evalstrata.user_model(name) %}{% endfor %}

{% set source = {
    'named': {}, 'nodes': [], 'filters': {}, 'code': {},
    'use_utc': evalstrata.use_utc(), 'in_window': evalstrata.in_window(), 'pool_size': evalstrata.pool_size()
} %}
{% if execute %}
    {% for name in names %}{% do source.named.update({name: evalstrata.user_node(name).unique_id}) %}{% endfor %}
    {% for node in evalstrata.upstream_nodes(source.named.values()).values() %}
        {% do source.nodes.append(evalstrata.describe_node(node)) %}
    {% endfor %}
    {% for stratum in plan.modelled %}
        {% do source.filters.update({stratum.name: evalstrata.shared_filter(stratum.model)}) %}
        {% do source.code.update({stratum.name: evalstrata.user_node(stratum.model).raw_code}) %}
    {% endfor %}
{% endif %}
-- depends_on: {{ ref('evalstrata__plan') }}
select {{ evalstrata.text_literal(tojson(source)) }} as description
