{{ config(materialized='view') }}

-- Accounts as they stood when the window closed. Reading today's names would let a later rename change the draw.
select
    id,
    full_name,
    postcode,
    segment
from {{ ref('account_history') }}
where
    valid_from < {{ evalstrata.window_end() }}
    and (valid_to is null or valid_to >= {{ evalstrata.window_end() }})
