-- A row per cluster of troubled conversations in the latest window. No rate reads it.
select
    cluster_rank,
    terms,
    sampled,
    conversations,
    trouble_share,
    trouble_rate,
    usual_trouble_rate,
    excess_conversations,
    beyond_noise,
    strata,
    example_ids,
    draft_filter,
    window_start,
    window_end
from {{ ref('evalstrata__found_clusters') }}
