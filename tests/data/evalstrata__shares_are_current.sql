-- Warns when the plan's set no longer describes the traffic. The build's log and the row itself say why.
{{ config(enabled=evalstrata.written_plan() is not none, tags=['evalstrata_score'], severity='warn') }}
select distinct
    set_name,
    warning
from {{ ref('evalstrata__share_drift') }}
where set_name = {{ evalstrata.text_literal(evalstrata.plan().name) }} and warning is not null
