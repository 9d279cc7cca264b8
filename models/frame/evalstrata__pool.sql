-- The lowest ranks of each stratum, or judge cell. Its size tells how low they lie, so little needs sorting.
{% set pool_size = evalstrata.pool_size() %}
{% set low_enough = evalstrata.in_window() ~ ' and evalstrata_digest < (select max(cutoff) from cutoffs)' %}
with fractions as (
    -- Ten standard deviations of slack. The draw checks that no pool came up short.
    select
        place,
        stratum,
        cell,
        ({{ pool_size }} + 10 * sqrt({{ pool_size }})) / sum(conversations) as fraction
    from {{ ref('evalstrata__daily_counts') }}
    where conversations > 0
    group by place, stratum, cell
),

cutoffs as (
    -- As hex text, so that only the survivors' digests are turned into numbers. Every digest is below 'g'.
    select
        place,
        stratum,
        cell,
        case
            when fraction >= 1 then 'g'
            else lpad({{ evalstrata.hex_text('cast(floor(fraction * power(16, 12)) as bigint)') }}, 12, '0')
        end as cutoff
    from fractions
),

digests as (
    select
        *,
        md5({{ evalstrata.text_literal(evalstrata.plan().seed ~ '|') }} || {{ evalstrata.id_text() }})
            as evalstrata_digest
    from {{ evalstrata.user_model(evalstrata.plan().conversations) }}
),

tested as (
    -- The filters may be costly, so they see only rows that are low enough for some stratum.
    {{ evalstrata.tested_conversations(window=low_enough, also='evalstrata_digest', source='digests') }}
),

owned as (
    select
        evalstrata_id as conversation_id,
        {{ evalstrata.owning_place() }} as place,
        evalstrata_cell as cell,
        evalstrata_digest as digest
    from tested
),

survivors as (
    select /*+ broadcast(cutoffs) */
        cutoffs.stratum,
        cutoffs.cell,
        owned.conversation_id,
        {{ evalstrata.rank_of_digest('owned.digest') }} as rank
    from owned
    inner join cutoffs
        on owned.place = cutoffs.place and owned.cell = cutoffs.cell and owned.digest < cutoffs.cutoff
),

numbered as (
    select
        *,
        row_number() over (partition by stratum, cell order by rank, conversation_id) as number
    from survivors
)

select
    stratum as evalstrata_stratum,
    cell as evalstrata_cell,
    conversation_id as evalstrata_id,
    rank as evalstrata_rank
from numbered
where number <= {{ pool_size }}
