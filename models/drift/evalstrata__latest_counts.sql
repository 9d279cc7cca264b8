-- A row per stratum and day of the latest window. Unless a frozen set has newer traffic, nothing is read.
{% set latest = evalstrata.latest_window() or {} %}
with tested as (
    {{ evalstrata.tested_conversations(
        evalstrata.started_between(latest.start, latest.end) if latest.get('remeasure') else 'false'
    ) }}
),

owned as (
    select
        evalstrata_day as day,
        {{ evalstrata.owning_place() }} as place
    from tested
),

counts as (
    select
        place,
        day,
        count(*) as conversations
    from owned
    group by place, day
),

strata as (
    {{ evalstrata.strata_places() }}
)

select
    {{ evalstrata.text_literal(evalstrata.plan().name) }} as set_name,
    {{ evalstrata.typed_literal(latest.get('start'), 'timestamp') }} as window_start,
    {{ evalstrata.typed_literal(latest.get('end'), 'timestamp') }} as window_end,
    {{ evalstrata.typed_literal(latest.get('measured_on'), 'date') }} as measured_on,
    strata.stratum,
    counts.day,
    counts.conversations
from counts
inner join strata on counts.place = strata.place
