-- A row per audited set and combination of detectors that either side has.
select
    set_name,
    set_status,
    cell,
    real_count,
    real_share,
    set_count,
    set_share,
    flagged,
    set_too_small,
    disposition,
    detail,
    variants
from {{ ref('evalstrata__audit_findings') }}
where part = 'cell'
