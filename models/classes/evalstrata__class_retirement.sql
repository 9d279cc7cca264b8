-- A row per set and class: whether real labelled cases now cover the situation.
select
    cover.set_name,
    sets.set_status,
    cover.class_id,
    cover.description,
    cover.asked_for_by,
    cover.target,
    cover.cases,
    cover.rejected,
    cover.distinct_openings,
    cover.real_slices,
    cover.real_labelled,
    cover.retire_at,
    cover.status
from {{ ref('evalstrata__class_cover') }} as cover
inner join {{ ref('evalstrata__sets') }} as sets on cover.set_name = sets.set_name
