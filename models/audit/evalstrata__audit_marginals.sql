-- A row per audited set and detector, with its share on each side.
select
    set_name,
    set_status,
    detector,
    real_share,
    set_share,
    lacks
from {{ ref('evalstrata__audit_findings') }}
where part = 'marginal'
