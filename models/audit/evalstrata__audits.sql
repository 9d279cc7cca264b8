-- A row per audited set, with the share of traffic that it does not cover.
select
    set_name,
    set_status,
    is_current,
    from_file,
    traffic_window,
    real_messages,
    set_cases,
    blank_messages,
    blank_cases,
    flagged_cells,
    undecided_cells,
    uncovered_share,
    threshold,
    set_threshold,
    auc,
    auc_without_style
from {{ ref('evalstrata__audit_findings') }}
where part = 'summary'
