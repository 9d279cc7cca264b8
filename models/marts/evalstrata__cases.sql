-- A row per set and case: what a new run answers.
select
    set_name,
    set_status,
    case_id,
    conversation_id,
    slice,
    role,
    weight,
    case_order,
    text
from {{ ref('evalstrata__set_cases') }}
