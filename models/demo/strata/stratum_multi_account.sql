-- A table, so that the collision join runs once however often the stratum is read.
-- On DuckDB the join has a lambda of two arguments, which sqlfluff cannot parse.
{{ config(materialized='table') }}

with collisions as (
    -- noqa: disable=PRS
    {{ evalstrata.similar_pairs(ref('accounts'), id='id', block='postcode', text='full_name', threshold=0.6) }}
    -- noqa: enable=PRS
),

colliding_accounts as (
    select id_a as id from collisions
    union
    select id_b as id from collisions
)

select resolution.conversation_id
from {{ ref('conversation_resolution') }} as resolution
inner join colliding_accounts on resolution.resolved_account_id = colliding_accounts.id
