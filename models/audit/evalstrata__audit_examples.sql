-- A row per real conversation worth reading, for the audit of this build.
select
    set_name,
    set_status,
    reason,
    example_order,
    conversation_id,
    cell
from {{ ref('evalstrata__audit_findings') }}
where part = 'example'
