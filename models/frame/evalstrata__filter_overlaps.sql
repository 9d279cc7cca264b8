-- A row per pair of strata whose filters match the same conversations, before ownership and discards.
with strata as (
    {{ evalstrata.strata_places() }}
),

combinations as (
    select
        results,
        sum(conversations) as conversations
    from {{ ref('evalstrata__patterns') }}
    group by results
),

matches as (
    select
        combinations.results,
        combinations.conversations,
        strata.place,
        strata.stratum
    from combinations
    cross join strata
    where substr(combinations.results, strata.place, 1) in ('1', '2')
)

select
    earlier.stratum,
    later.stratum as later_stratum,
    cast(sum(earlier.conversations) as bigint) as conversations
from matches as earlier
inner join matches as later on earlier.results = later.results and earlier.place < later.place
group by earlier.stratum, later.stratum
