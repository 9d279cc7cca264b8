{{ config(materialized='view') }}

-- What each conversation is about. Kinds are dealt like cards, not rolled, so their counts are exact.
with mix as (
    select
        *,
        string_split(topics, ' ') as topic_choices,
        cast(sum(conversations) over (order by position) as bigint) as next_card
    from {{ ref('demo_mix') }}
),

dealt as (
    select
        rolls.*,
        mix.kind,
        mix.request_pool,
        mix.topic_choices[1 + rolls.topic_roll % len(mix.topic_choices)] as topic,
        rolls.trouble_roll < mix.trouble_per_1000 as went_badly,
        -- A kind sometimes has the trait of a later one too. Filters then overlap, and no first match changes.
        mix.position = 2 or (mix.position < 2 and rolls.retrieval_roll < 20) as finds_nothing,
        mix.position = 3 or (mix.position < 3 and rolls.length_roll < 50) as is_long,
        mix.position = 4 or (mix.position < 4 and rolls.language_roll < 40) as mixes_languages,
        mix.position = 5 or (mix.position < 5 and rolls.second_topic_roll < 70) as asks_twice
    from {{ ref('demo_rolls') }} as rolls
    -- 247,213 shares no factor with 400,000, so this shuffles the serials without repeating one.
    inner join mix on rolls.serial * 247213 % 400000 between mix.next_card - mix.conversations and mix.next_card - 1
),

themed as (
    select
        dealt.*,
        case
            when dealt.asks_twice
                then string_split(topics.second_topics, ' ')[
                    1 + dealt.second_topic_roll % len(string_split(topics.second_topics, ' '))
                ]
        end as second_topic
    from dealt
    inner join {{ ref('demo_topics') }} as topics on dealt.topic = topics.topic
)

select
    *,  -- noqa: AM04
    case
        when kind = 'namesake' then customer_draw % 1600
        -- Namesakes also write about other things than orders, and the discard rule finds these.
        when topic in ('login', 'subscription') and not asks_twice and namesake_roll < 14 then customer_draw % 1600
        when topic in ('login', 'tracking_no_id') and namesake_roll >= 850 then null  -- not signed in
        when namesake_roll % 50 = 0 then 1600 + customer_draw % 700  -- regulars
        else 1600 + customer_draw * 148400 // 1000000
    end as account_serial,
    case
        when topic = 'late_return' then 31 + order_number % 60 * (order_number % 61) // 40
        when 'return' in (topic, second_topic) then 2 + order_number % 29 * (10 + order_number % 21) // 30
    end as days_since_delivery,
    case
        when is_long then 5 + chat_roll % 7
        when length_roll < 640 then 0
        when length_roll < 860 then 1
        else 2 + length_roll % 3
    end as earlier_exchanges
from themed
