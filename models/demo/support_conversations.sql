{{ config(materialized='view') }}

-- The JSON is joined from pieces that are encoded once, which is much cheaper than encoding 400,000 nested values.
with exchanges as (
    select
        list(
            json_object('role', 'user', 'content', phrase) || ','
            || json_object('role', 'assistant', 'content', reply) || ','
            order by md5(phrase)
        ) as turns
    from {{ ref('demo_phrases') }}
    where pool = 'exchange'
),

histories as (
    select
        starts.skipped,
        lengths.exchange_count,
        array_to_string(
            list_slice(exchanges.turns || exchanges.turns, starts.skipped + 1, starts.skipped + lengths.exchange_count),
            ''
        ) as history
    from exchanges
    cross join range(18) as starts (skipped)
    cross join range(1, 12) as lengths (exchange_count)
),

readings as (
    select
        topic,
        position,
        string_agg(json_object('id', id, 'text', text), ',') over (partition by topic order by position) as articles
    from {{ ref('demo_articles') }}
)

select
    chats.conversation_id,
    chats.started_at,
    ['night', 'morning', 'afternoon', 'evening'][1 + hour(chats.started_at) // 6] as hour_band,
    chats.customer_id,
    chats.segment,
    topics.intent,
    second_topics.intent as second_intent,
    topics.intent not in ('account_access', 'subscription')
    or coalesce(second_topics.intent not in ('account_access', 'subscription'), false) as asks_about_order,
    chats.days_since_delivery,
    1 + 2 * chats.earlier_exchanges as turn_count,
    chats.text,
    concat('[', histories.history, '{"role":"user","content":', to_json(chats.text), '}]') as messages,
    case
        when chats.articles_found = 0 then '[]'
        else concat(
            '[',
            readings.articles,
            ',{"id":"account/' || chats.customer_id || '","text":"' || chats.customer_name || '. Order '
            || chats.order_number || ', ' || chats.product || ': '
            || coalesce(
                'delivered ' || chats.days_since_delivery || ' days ago',
                case when chats.topic = 'address' then 'not yet dispatched' else 'with the courier' end
            ) || '."}',
            ',{"id":"account/' || chats.namesake_id || '","text":"' || chats.namesake_name || '. Order '
            || (chats.order_number + 90210) || ': left in a safe place."}',
            ']'
        )
    end as context,
    concat_ws(' ', topics.expected, second_topics.expected) as expected,
    case
        when chats.went_badly then topics.poor_reply
        else concat_ws(' ', topics.good_reply, second_topics.good_reply)
    end as assistant_reply,
    case
        when chats.articles_found = 0 then 0
        else
            chats.articles_found + cast(chats.customer_id is not null as integer)
            + cast(chats.namesake_id is not null as integer)
    end as retrieved_count,
    chats.rating,
    chats.escalated
from {{ ref('demo_log') }} as chats
inner join {{ ref('demo_topics') }} as topics on chats.topic = topics.topic
left join {{ ref('demo_topics') }} as second_topics on chats.second_topic = second_topics.topic
left join readings on chats.topic = readings.topic and chats.articles_found = readings.position
left join histories on chats.chat_roll % 18 = histories.skipped and chats.earlier_exchanges = histories.exchange_count
