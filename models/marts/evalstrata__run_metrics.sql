-- A row per set and run: the weighted rate, with its interval, its case count and the date of its shares.
{% set has_judge = evalstrata.plan().judge is not none %}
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
    {%- for column in ['judge_pass_rate', 'assisted_pass_rate', 'assisted_pass_rate_low', 'assisted_pass_rate_high'] %}
        {{ evalstrata.as_double('assisted.' ~ column if has_judge else 'null') }} as {{ column }},
    {%- endfor %}
    {{ evalstrata.as_double('assisted.label_worth' if has_judge else 'null') }} as label_worth,
    verdicts.ignored_verdicts,
    sets.measured_on
from {{ ref('evalstrata__run_rates') }} as rates
inner join sets on rates.set_name = sets.set_name
{%- if has_judge %}
    left join {{ ref('evalstrata__assisted_rates') }} as assisted
        on rates.set_name = assisted.set_name and rates.run = assisted.run
{%- endif %}
inner join {{ ref('evalstrata__run_verdicts') }} as verdicts
    on rates.set_name = verdicts.set_name and rates.run = verdicts.run
inner join {{ ref('evalstrata__run_dates') }} as dates
    on rates.set_name = dates.set_name and rates.run = dates.run
