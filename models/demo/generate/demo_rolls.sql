-- A table, because the steps that follow run on one thread when they start from range().
{{ config(materialized='table') }}

-- Every choice about a conversation is a roll from 0 to 999, cut from md5 so that no engine setting can change it.
{% set rolls = {
    'a': ['topic', 'second_topic', 'namesake', 'retrieval', 'length', 'language'],
    'b': ['request', 'second_request', 'product', 'greeting', 'aside', 'closing'],
    'c': ['typing', 'case', 'chat', 'trouble', 'feedback', 'handover'],
} %}

with clock as (
    select unnest(range(21 * 24)) as elapsed
),

hours as (
    -- Busy Mondays, quiet weekends and a climb to Black Friday; peaks at lunch and in the evening.
    select
        timestamp '2026-11-09' + to_hours(elapsed) as hour_start,
        [52, 48, 46, 45, 43, 34, 36, 55, 50, 49, 48, 47, 37, 40, 61, 58, 59, 64, 82, 66, 62][1 + elapsed // 24]
        * [9, 5, 3, 2, 2, 4, 11, 25, 44, 60, 68, 70, 76, 73, 65, 61, 60, 63, 69, 74, 68, 52, 34, 18][1 + elapsed % 24]
            as busyness
    from clock
),

quotas as (
    select
        hour_start,
        400000 * (sum(busyness) over (order by hour_start) - busyness) // sum(busyness) over () as first_serial,
        400000 * sum(busyness) over (order by hour_start) // sum(busyness) over () as next_serial
    from hours
),

arrivals as (
    select
        hour_start,
        unnest(range(cast(first_serial as bigint), cast(next_serial as bigint))) as serial
    from quotas
),

digests as (
    select
        *,
        md5('first|' || serial) as first_digest,
        md5('second|' || serial) as second_digest
    from arrivals
),

bits as (
    select
        *,
        cast('0x' || substr(first_digest, 1, 15) as bigint) as a,
        cast('0x' || substr(first_digest, 16, 15) as bigint) as b,
        cast('0x' || substr(second_digest, 1, 15) as bigint) as c,
        cast('0x' || substr(second_digest, 16, 15) as bigint) as d
    from digests
)

select
    serial,
    'chat_' || substr(second_digest, 22) as conversation_id,
    hour_start + to_seconds(d % 3600) as started_at,
    {% for source, names in rolls.items() %}
        {% for name in names %}
            cast({{ source }} // {{ 1000 ** loop.index0 }} % 1000 as smallint) as {{ name }}_roll,
        {% endfor %}
    {% endfor %}
    d // 3600 % 1000000 as customer_draw,
    1000000 + d // 3600000000 % 8000000 as order_number
from bits
