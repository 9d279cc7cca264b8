-- Fails with the synthetic cases that today's corpus has taken out of their class.
-- Plain dbt on a warehouse runs no Python model, so there it would test an old table.
{% set plan = evalstrata.written_plan() %}
{% set runs_python = target.type == 'duckdb' or var('evalstrata_local_python', false) %}
{{ config(enabled=plan is mapping and plan.get('classes') is string and runs_python, tags=['evalstrata_classes']) }}
select
    case_id,
    class_id,
    check_name,
    reason
from {{ ref('evalstrata__class_failures') }}
