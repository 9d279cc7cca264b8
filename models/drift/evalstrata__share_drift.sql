-- A row per set and sampled slice: its frozen share beside the latest that was measured.
select
    frozen.set_name,
    frozen.set_status,
    frozen.slice,
    frozen.slice_order,
    frozen.conversations as frozen_conversations,
    latest.conversations as current_conversations,
    frozen.traffic_share as frozen_share,
    latest.traffic_share as current_share,
    latest.traffic_share - frozen.traffic_share as share_change,
    latest.beyond_noise,
    not latest.is_frozen as remeasured,
    frozen.measured_on as frozen_measured_on,
    latest.measured_on,
    latest.window_start,
    latest.window_end,
    latest.shift,
    latest.age_days,
    latest.warning
from {{ ref('evalstrata__measured_shares') }} as frozen
inner join {{ ref('evalstrata__measured_shares') }} as latest
    on frozen.set_name = latest.set_name and frozen.slice = latest.slice
where frozen.is_frozen and latest.is_latest
