-- One row that describes the verdicts model. It is null if there is none, or it has not been built.
{% set name = evalstrata.plan().verdicts %}
{% set relation = evalstrata.user_model(name) %}
{% set node = evalstrata.user_node(name) if execute and name %}
{% set readable = node and (node.config.materialized == 'ephemeral' or load_relation(relation)) %}
-- depends_on: {{ ref('evalstrata__plan') }}
{% set built_whole = readable and not (evalstrata.unbuilt_upstream(node) or evalstrata.reads_part_of_the_data()) %}
select
    {{ evalstrata.text_literal(tojson(evalstrata.describe_node(node) if readable else none)) }} as description,
    '{{ invocation_id if built_whole else "" }}' as built_by
