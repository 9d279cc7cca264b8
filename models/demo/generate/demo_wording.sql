{{ config(materialized='view') }}

-- What each customer types: a request, perhaps with a greeting, an aside, a second request and a closing.
{% set parts = {
    'request': ('coalesce(situations.request_pool, situations.topic)', 'request_roll'),
    'second_request': ('situations.second_topic', 'second_request_roll'),
    'product': ("'product'", 'product_roll'),
    'second_product': ("'product'", 'second_request_roll'),
    'greeting': ("'greeting'", 'greeting_roll'),
    'aside': ("'aside'", 'aside_roll'),
    'link': ("'link'", 'chat_roll'),
    'foreign_words': ("'foreign'", 'closing_roll'),
    'closing': ("'closing'", 'closing_roll'),
} %}

with picked as (
    select
        situations.*,
        {% for part in parts %}
            {{ part }}s.phrase as {{ part }},
        {% endfor %}
        ['', '', '#', 'ORD-'][1 + situations.order_number % 4] as order_prefix
    from {{ ref('demo_situations') }} as situations
    {% for part, (pool, roll) in parts.items() %}
        left join {{ ref('demo_phrasebook') }} as {{ part }}s
            on {{ part }}s.pool = {{ pool }} and situations.{{ roll }} = {{ part }}s.slot
    {% endfor %}
),

composed as (
    select
        *,
        concat_ws(
            ' ',
            case when greeting_roll < 450 then greeting end,
            replace(
                replace(request, '{order}', order_prefix || order_number),
                '{product}',
                case when typing_roll < 70 then left(product, 2) || substr(product, 4) else product end
            ),
            case when aside_roll < 220 then aside end,
            link || ' ' || replace(
                replace(second_request, '{order}', order_prefix || (order_number + 4127)), '{product}', second_product
            ),
            case when mixes_languages then foreign_words when closing_roll < 380 then closing end
        ) as template
    from picked
),

typed as (
    select
        *,
        replace(
            case
                when typing_roll < 820 then template
                when typing_roll < 880 then replace(replace(template, 'eceive', 'ecieve'), ' the ', ' teh ')
                when typing_roll < 930 then replace(replace(template, 'ddress', 'dress'), 'order', 'oder')
                else replace(replace(replace(template, '''', ''), ' you ', ' u '), '?', '??')
            end,
            '{days}',
            concat(days_since_delivery)
        ) as message
    from composed
)

select
    *,  -- noqa: AM04
    case
        when case_roll < 25 then upper(message)
        when case_roll < 330 then rtrim(lower(message), '.')
        else message
    end as text
from typed
