-- Generated traffic, so that the classes have real slices to stand beside.
select
    'chat_' || n as conversation_id,
    timestamp '2026-11-01' + to_minutes(n * 47) as started_at,
    ['How do I export my ', 'How do I search my ', 'I cannot open my '][n % 3 + 1]
    || ['invoices', 'expenses', 'clients', 'payouts'][n % 4 + 1] as text
from range(200) as chats (n)
