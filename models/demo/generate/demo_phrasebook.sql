{{ config(materialized='table') }}

-- Each pool is dealt round 1,000 slots, so that one equality join turns a roll into a phrase.
with pools as (
    select
        pool,
        list(phrase order by phrase) as phrases
    from {{ ref('demo_phrases') }}
    group by pool
)

select
    pools.pool,
    slots.slot,
    pools.phrases[1 + slots.slot % len(pools.phrases)] as phrase
from pools
cross join range(1000) as slots (slot)
