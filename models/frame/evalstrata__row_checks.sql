-- One row of counts that show faulty rows. Examples are fetched only when there is a fault.
-- depends_on: {{ ref('evalstrata__checks') }}
{% set conversations = evalstrata.user_model(evalstrata.plan().conversations) %}
with window_ids as (
    select {{ evalstrata.id_text() }} as id
    from {{ conversations }}
    where {{ evalstrata.in_window() }}
),

ids as (
    select
        count(*) - count(nullif(id, '')) as missing_ids,
        count(*) - count(distinct {{ evalstrata.id_key('id') }}) as suspected_repeats
    from window_ids
),

times as (
    select count(*) as missing_times
    from {{ conversations }}
    where started_at is null
)

select
    ids.missing_ids,
    ids.suspected_repeats,
    times.missing_times
from ids
cross join times
