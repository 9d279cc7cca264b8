{% macro similar_pairs(relation, id, block, text, threshold=0.6) %}
with records as (
    select {{ id }} as id, {{ block }} as block, {{ text }} as text
    from {{ relation }}
    where trim(cast({{ block }} as varchar)) <> ''
),
padded as (
    select text, {{ evalstrata.padded_words('text') }} as words from (select distinct text from records) as texts
),
trigrams as (
    select distinct text, substr(words, unnest(range(1, length(words) - 1)), 3) as trigram from padded
),
sets as (
    select text, list(trigram) as trigrams, count(*) as size from trigrams where trigram not like '%  ' group by text
),
signed as (
    select records.id, records.block, sets.trigrams, sets.size from records inner join sets on records.text = sets.text
),
counted as (
    select a.id as id_a, b.id as id_b, len(list_intersect(a.trigrams, b.trigrams)) as shared, a.size + b.size as total
    from signed as a inner join signed as b on a.block = b.block and a.id < b.id
),
scored as (
    select id_a, id_b, cast(cast(shared / (total - shared) as real) as double) as similarity from counted
)
select id_a, id_b, similarity from scored where similarity > cast('{{ threshold }}' as double)
{% endmacro %}
