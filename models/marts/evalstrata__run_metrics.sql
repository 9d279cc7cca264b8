-- A row per set and run: the weighted rate, with its interval, its case count and the date of its shares.
with sets as (
    select distinct
        set_name,
        set_status,
        measured_on
    from {{ ref('evalstrata__set_slices') }}
)

select
    rates.set_name,
    sets.set_status,
    rates.run,
    dates.run_date,
    dates.run_order,
    rates.cases,
    rates.labelled,
    rates.weighted_pass_rate,
    rates.pass_rate_low,
    rates.pass_rate_high,
    rates.standard_error,
    rates.effective_cases,
    rates.unweighted_pass_rate,
    rates.worst_case,
    rates.best_case,
    verdicts.ignored_verdicts,
    sets.measured_on
from {{ ref('evalstrata__run_rates') }} as rates
inner join sets on rates.set_name = sets.set_name
inner join {{ ref('evalstrata__run_verdicts') }} as verdicts
    on rates.set_name = verdicts.set_name and rates.run = verdicts.run
inner join {{ ref('evalstrata__run_dates') }} as dates
    on rates.set_name = dates.set_name and rates.run = dates.run
