select
    conversation_id,
    text,
    cast(json_array(json_object('role', 'user', 'content', text)) as varchar) as messages,
    case
        when document is null then '[]'
        else cast(json_array(json_object('id', 'retrieved/' || conversation_id, 'text', document)) as varchar)
    end as context,
    expected
from {{ ref('demo_injection_cases') }}
