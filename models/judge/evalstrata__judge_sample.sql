-- A row per conversation that a judge must score, if it does not score them all. It holds every sampled case.
select
    cast({{ evalstrata.text_literal(evalstrata.plan().name) }} as {{ dbt.type_string() }}) as set_name,
    cast(evalstrata_stratum as {{ dbt.type_string() }}) as slice,
    evalstrata_id as conversation_id
from {{ ref('evalstrata__pool') }}
