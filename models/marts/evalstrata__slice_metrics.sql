-- A row per set, run and slice: the rates to read first.
select
    rates.set_name,
    slices.set_status,
    rates.run,
    rates.slice,
    slices.slice_order,
    rates.cases,
    rates.labelled,
    rates.passes,
    rates.pass_rate,
    rates.pass_rate_low,
    rates.pass_rate_high,
    rates.worst_case,
    rates.best_case,
    rates.too_few,
    rates.edge_cases,
    rates.edge_labelled,
    rates.edge_passes,
    slices.min_pass_rate,
    rates.traffic_share,
    slices.measured_on
from {{ ref('evalstrata__slice_rates') }} as rates
inner join {{ ref('evalstrata__set_slices') }} as slices
    on rates.set_name = slices.set_name and rates.slice = slices.slice
