-- The lowest ranks of each stratum, or judge cell. Its size tells how low they lie, so little needs sorting.
{% set pool_size = evalstrata.pool_size() %}
with tested as (
    {{ evalstrata.tested_conversations() }}
),

digests as (
    select
        evalstrata_id as conversation_id,
        {{ evalstrata.owning_place() }} as place,
        evalstrata_cell as cell,
        md5({{ evalstrata.text_literal(evalstrata.plan().seed ~ '|') }} || evalstrata_id) as digest
    from tested
),

fractions as (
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

survivors as (
    select /*+ broadcast(cutoffs) */
        cutoffs.stratum,
        cutoffs.cell,
        digests.conversation_id,
        {{ evalstrata.rank_of_digest('digests.digest') }} as rank
    from digests
    inner join cutoffs
        on digests.place = cutoffs.place and digests.cell = cutoffs.cell and digests.digest < cutoffs.cutoff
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
