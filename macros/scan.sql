{% macro tested_conversations(window=none, also=none, source=none) %}
    {#- The window's conversations, each tested against every stratum:
        0 is no match, 1 a match, and 2 a match that the stratum discards.
        `window` is a predicate to use in place of the plan's window, `also` is one more column,
        and `source` is a CTE to read in place of the conversations model. -#}
    {%- set plan = evalstrata.plan() -%}
    {%- set conversations = evalstrata.user_model(plan.conversations) -%}
    {%- set members = ref('evalstrata__members') -%}
    {%- set joined = evalstrata.joined_strata() -%}
    select
        {{ evalstrata.id_text() }} as evalstrata_id,
        {{ evalstrata.judge_cell() }} as evalstrata_cell,
        {{ evalstrata.utc_date('started_at') }} as evalstrata_day
        {%- if also %},
        {{ also }}
        {%- endif %}
        {%- for stratum in plan.sampled %},
        case when (  -- {{ stratum.name }}
            {{ 'evalstrata_in_' ~ loop.index if loop.index in joined else evalstrata.shared_filter(stratum.model) | trim }}
        ) then {% if stratum.discard is mapping -%} case when (
            {{ stratum.discard.when }}
        ) then 2 else 1 end {%- else -%} 1 {%- endif %} else 0 end as evalstrata_test_{{ loop.index }}
        {%- endfor %}
    from {{ source ~ ' as ' ~ adapter.quote(conversations.identifier) if source and execute else conversations }}
    {{- evalstrata.join_judge_cells() }}
    {%- if joined %}
    left join {{ members }} on {{ evalstrata.id_text() }} = evalstrata_member_id
    {%- endif %}
    where {{ window or evalstrata.in_window() }}
{%- endmacro %}


{% macro owning_place() -%}
    {#- The first stratum that matches and does not discard, else `other`. -#}
    {%- set count = evalstrata.plan().sampled | length -%}
    case
        {%- for place in range(1, count + 1) %}
        when evalstrata_test_{{ place }} = 1 then {{ place }}
        {%- endfor %}
        when true then {{ count + 1 }}
    end
{%- endmacro %}


{% macro strata_places() -%}
    {%- for name in evalstrata.plan().sampled | map(attribute='name') | list + ['other'] %}
    {{ 'union all ' if not loop.first }}select {{ loop.index }} as place, {{ evalstrata.text_literal(name) }} as stratum
    {%- endfor %}
{%- endmacro %}


{% macro id_text() -%}
    cast(conversation_id as {{ dbt.type_string() }})
{%- endmacro %}
