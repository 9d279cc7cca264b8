-- A row per set, run, slice and rule. A run may be released when all its rows pass.
select
    gates.set_name,
    sets.set_status,
    gates.run,
    gates.baseline,
    gates.slice,
    gates.rule,
    gates.status,
    gates.detail,
    gates.case_ids,
    gates.waived,
    gates.healthy_pass_rate,
    gates.detectable_drop,
    gates.false_block_rate
from {{ ref('evalstrata__gate_checks') }} as gates
inner join {{ ref('evalstrata__sets') }} as sets on gates.set_name = sets.set_name
