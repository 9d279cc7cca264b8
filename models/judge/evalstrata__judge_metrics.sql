-- A row per set, run and slice: the judge's rate, and where it parts from people.
select
    judged.set_name,
    sets.set_status,
    judged.run,
    judged.slice,
    judged.scored,
    judged.judge_pass_rate,
    judged.compared,
    judged.agreement,
    judged.agreed_passes,
    judged.false_passes,
    judged.agreed_fails,
    judged.false_fails
from {{ ref('evalstrata__judge_slices') }} as judged
inner join {{ ref('evalstrata__sets') }} as sets on judged.set_name = sets.set_name
