-- A row per conversation that a full-query stratum returns, so that each query runs only once.
-- depends_on: {{ ref('evalstrata__checks') }}
{% set joined = evalstrata.joined_strata() %}
with matches as (
    select
        0 as place,
        cast(null as {{ dbt.type_string() }}) as conversation_id
    where false
    {%- for place, stratum in joined.items() %}
        union all
        select
            {{ place }} as place,
            {{ evalstrata.id_text() }} as conversation_id
        from {{ evalstrata.user_model(stratum.model) }}
    {%- endfor %}
)

select
    {%- for place in joined %}
        bool_or(place = {{ place }}) as evalstrata_in_{{ place }},
    {%- endfor %}
    conversation_id as evalstrata_member_id
from matches
group by conversation_id
