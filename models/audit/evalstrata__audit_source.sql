-- One row with the detectors' SQL for this engine, and the model of cases if the plan names one.
{% set name = evalstrata.plan_section('audit').get('cases') %}
{% do evalstrata.user_model(name if name is string else none) %}
{% set source = {
    'plan': toyaml(evalstrata.written_plan()),
    'in_window': evalstrata.in_window(),
    'cell': evalstrata.audit_cell(),
    'has_text': evalstrata.has_text('text'),
    'traffic_key': evalstrata.audit_traffic_key(),
    'cases': evalstrata.describe_node(evalstrata.user_node(name)) if execute and name is string else none,
} %}
-- depends_on: {{ ref('evalstrata__plan') }}
select {{ evalstrata.text_literal(tojson(source)) }} as description
