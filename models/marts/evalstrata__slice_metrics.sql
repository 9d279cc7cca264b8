-- A row per set, run and slice: the rates to read first.
select
    rates.set_name,
    slices.set_status,
    rates.run,
    dates.run_date,
    dates.run_order,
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
    -- sum() passes over nulls, so one missing verdict must blank the whole run, and not only its own slice.
    case
        when runs.weighted_pass_rate is not null then slices.conversations * coalesce(rates.pass_rate, 0)
    end as weighted_passes,
    case
        when runs.weighted_pass_rate is not null then {{ evalstrata.as_double('slices.conversations') }}
    end as weighted_cases,
    rates.edge_cases,
    rates.edge_labelled,
    rates.edge_passes,
    slices.min_pass_rate,
    rates.traffic_share,
    slices.measured_on
from {{ ref('evalstrata__slice_rates') }} as rates
inner join {{ ref('evalstrata__set_slices') }} as slices
    on rates.set_name = slices.set_name and rates.slice = slices.slice
inner join {{ ref('evalstrata__run_rates') }} as runs
    on rates.set_name = runs.set_name and rates.run = runs.run
inner join {{ ref('evalstrata__run_dates') }} as dates
    on rates.set_name = dates.set_name and rates.run = dates.run
