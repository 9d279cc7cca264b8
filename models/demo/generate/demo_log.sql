{{ config(materialized='table') }}

-- Chats and documents are bulky and seldom read, so they are not stored: support_conversations builds them.
with first_versions as (
    select
        serial,
        id,
        full_name,
        segment
    from {{ ref('account_history') }}
    where valid_from < timestamp '2026-11-09'
)

select
    wording.conversation_id,
    wording.started_at,
    customers.id as customer_id,
    customers.full_name as customer_name,
    coalesce(customers.segment, 'guest') as segment,
    namesakes.id as namesake_id,
    namesakes.full_name as namesake_name,
    wording.topic,
    wording.second_topic,
    wording.product,
    cast(wording.order_number as integer) as order_number,
    cast(wording.days_since_delivery as integer) as days_since_delivery,
    wording.text,
    cast(wording.chat_roll as integer) as chat_roll,
    cast(wording.earlier_exchanges as integer) as earlier_exchanges,
    cast(case when wording.finds_nothing then 0 else 1 + wording.retrieval_roll % 2 end as integer) as articles_found,
    wording.went_badly,
    -- Unhappy customers rate more often, and a few rate a sound answer badly.
    cast(case
        when wording.went_badly then case when wording.feedback_roll < 620 then 1 + wording.feedback_roll % 3 // 2 end
        when wording.feedback_roll < 130 then 5
        when wording.feedback_roll < 195 then 4
        when wording.feedback_roll < 220 then 3
        when wording.feedback_roll < 228 then 1 + wording.feedback_roll % 2
    end as integer) as rating,
    wording.handover_roll < case when wording.went_badly then 520 else 6 end as escalated
from {{ ref('demo_wording') }} as wording
left join first_versions as customers on wording.account_serial = customers.serial
left join first_versions as namesakes on namesakes.serial < 1600 and xor(wording.account_serial, 1) = namesakes.serial
