-- A row per top feature of the discriminator, for the audit of this build.
select
    set_name,
    set_status,
    style,
    points_to,
    ngram,
    weight
from {{ ref('evalstrata__audit_findings') }}
where part = 'feature'
