-- The weights of a slice's cases must add up to its stratum's conversations.
{{ config(enabled=evalstrata.written_plan() is not none, tags=['evalstrata_score']) }}
select
    slices.set_name,
    slices.slice
from {{ ref('evalstrata__slices') }} as slices
inner join {{ ref('evalstrata__cases') }} as cases
    on slices.set_name = cases.set_name and slices.slice = cases.slice
where cases.role = 'sampled'
group by slices.set_name, slices.slice, slices.conversations, slices.cases
having count(*) != slices.cases or abs(sum(cases.weight) - slices.conversations) > 0.01
