-- A row per set and pair of strata whose filters match the same conversations.
select
    pairs.set_name,
    sets.set_status,
    pairs.stratum,
    pairs.later_stratum,
    pairs.conversations
from {{ ref('evalstrata__set_overlaps') }} as pairs
inner join {{ ref('evalstrata__sets') }} as sets on pairs.set_name = sets.set_name
