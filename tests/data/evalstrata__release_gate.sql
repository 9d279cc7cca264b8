-- Fails unless every gate of the run named in `evalstrata_gate` passes. A run without gates fails too.
{% set run = evalstrata.gated_run() %}
{% do evalstrata.refuse_partial_gate() %}
{{ config(enabled=run is not none, tags=['evalstrata_score'], severity='error') }}
{% if run is not none and evalstrata.written_plan() is none %}
    {% do exceptions.raise_compiler_error('evalstrata_gate needs a plan. Add the var evalstrata_plan.') %}
{% endif %}
select count(*) as gates
from {{ ref('evalstrata__gates') }}
where
    set_name = {{ evalstrata.text_literal(evalstrata.plan().name) }}
    and run = {{ evalstrata.text_literal(run) }}
having count(*) = 0 or count(*) > count(case when status = 'pass' then 1 end)
