-- A row per set, run and starting point: a change in the headline, split into mix and quality.
with measurements as (
    select distinct
        set_name,
        set_status,
        remeasured,
        measured_on
    from {{ ref('evalstrata__share_drift') }}
)

select
    shifts.set_name,
    measurements.set_status,
    shifts.run,
    shifts.from_run,
    shifts.cases,
    shifts.from_pass_rate,
    shifts.frozen_pass_rate,
    shifts.current_pass_rate,
    shifts.current_pass_rate_low,
    shifts.current_pass_rate_high,
    shifts.mix_change + shifts.quality_change as total_change,
    shifts.mix_change,
    shifts.quality_change,
    shifts.uncovered_share,
    measurements.remeasured,
    measurements.measured_on
from {{ ref('evalstrata__run_shifts') }} as shifts
inner join measurements on shifts.set_name = measurements.set_name
