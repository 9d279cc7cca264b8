-- A row per set, measured window and slice.
select
    set_name,
    set_status,
    slice,
    slice_order,
    window_start,
    window_end,
    measured_on,
    is_frozen,
    is_latest,
    conversations,
    traffic_share
from {{ ref('evalstrata__measured_shares') }}
