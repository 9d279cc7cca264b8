-- A row per stratum, judge cell and day: the conversations that it owns, and those that reached it and were discarded.
with strata as (
    {{ evalstrata.strata_places() }}
)

select
    strata.place,
    strata.stratum,
    patterns.cell,
    patterns.day,
    cast(sum(case when patterns.owner = strata.place then patterns.conversations else 0 end) as bigint)
        as conversations,
    cast(sum(case when patterns.owner > strata.place then patterns.conversations else 0 end) as bigint)
        as discarded
from {{ ref('evalstrata__patterns') }} as patterns
cross join strata
where
    patterns.owner = strata.place
    or (patterns.owner > strata.place and substr(patterns.results, strata.place, 1) = '2')
group by strata.place, strata.stratum, patterns.cell, patterns.day
