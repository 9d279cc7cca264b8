-- A row per synthetic case. Every set's runs may answer it, and it has no weight in any.
select
    case_id,
    class_id,
    cast('synthetic' as {{ dbt.type_string() }}) as role,
    fidelity,
    behaviour,
    written_by,
    removed_chunks,
    restored_chunks
from {{ ref('evalstrata__class_list') }}
