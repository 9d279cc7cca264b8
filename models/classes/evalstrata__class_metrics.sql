-- A row per set, run and real slice or synthetic class, to be read side by side.
with rates as (
    select
        set_name,
        run,
        slice,
        case when traffic_share is null then 'authored' else 'sampled' end as role,
        cast(null as {{ dbt.type_string() }}) as fidelity,
        cases,
        labelled,
        passes,
        pass_rate,
        pass_rate_low,
        pass_rate_high,
        worst_case,
        best_case,
        too_few
    from {{ ref('evalstrata__slice_rates') }}
    union all
    select
        set_name,
        run,
        class_id as slice,
        'synthetic' as role,
        fidelity,
        cases,
        labelled,
        passes,
        pass_rate,
        pass_rate_low,
        pass_rate_high,
        worst_case,
        best_case,
        too_few
    from {{ ref('evalstrata__class_rates') }}
)

select
    rates.*,
    sets.set_status
from rates
inner join {{ ref('evalstrata__sets') }} as sets on rates.set_name = sets.set_name
