{{ config(materialized='view') }}

select
    conversation_id,
    -- When a namesake's conversation goes badly, it is because the assistant picked the other account.
    case when went_badly then coalesce(namesake_id, customer_id) else customer_id end as resolved_account_id
from {{ ref('demo_log') }}
where customer_id is not null
