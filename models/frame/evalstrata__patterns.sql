-- A row per day and combination of test results. All counts come from this one scan.
{% set places = range(1, evalstrata.plan().sampled | length + 1) %}
with tested as (
    {{ evalstrata.tested_conversations() }}
)

select
    evalstrata_day as day,
    {{ evalstrata.owning_place() }} as owner,
    evalstrata_cell as cell,
    '' {%- for place in places %}
        || cast(evalstrata_test_{{ place }} as {{ dbt.type_string() }})
    {%- endfor %} as results,
    count(*) as conversations
from tested
group by
    {%- for place in places %}
        evalstrata_test_{{ place }},
    {%- endfor %}
    evalstrata_cell,
    evalstrata_day
