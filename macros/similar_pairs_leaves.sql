{#- What differs between engines in similar_pairs(), apart from trigrams. -#}


{#- Every two rows of a block, once: block, signature_a, slack_a, signature_b, slack_b. -#}
{% macro pairs_in_block(rows) -%}
    {{ adapter.dispatch('pairs_in_block', 'evalstrata')(rows) }}
{%- endmacro %}

{% macro postgres__pairs_in_block(rows) -%}
    select a.block, a.signature as signature_a, a.slack as slack_a, b.signature as signature_b, b.slack as slack_b
    from {{ rows }} as a
    inner join {{ rows }} as b on a.block = b.block and a.id < b.id
{%- endmacro %}

{#- Walking a list is several times faster than following a hash join's chains. -#}
{% macro duckdb__pairs_in_block(rows) -%}
    select
        block,
        signature_a,
        slack_a,
        unnest(signatures[place + 1:]) as signature_b,
        unnest(slacks[place + 1:]) as slack_b
    from (
        select
            block,
            signatures,
            slacks,
            unnest(signatures) as signature_a,
            unnest(slacks) as slack_a,
            generate_subscripts(signatures, 1) as place
        from (
            select block, list(signature) as signatures, list(slack) as slacks
            from {{ rows }}
            group by block
        ) as block_lists
    ) as block_members
{%- endmacro %}

{#- Spark copies a CTE's whole plan for each reader, so a self-join would double it. -#}
{% macro spark__pairs_in_block(rows) -%}
    select block, a.signature as signature_a, a.slack as slack_a, b.signature as signature_b, b.slack as slack_b
    from (
        select block, collect_list(struct(signature, slack)) as members
        from {{ rows }}
        group by block
    ) as block_lists
    lateral view posexplode(members) firsts as place, a
    lateral view explode(slice(members, place + 2, size(members))) seconds as b
{%- endmacro %}


{#- Each probe with every row of its block and trigram, itself included, in the columns of pairs_in_block(). -#}
{% macro pairs_on_probe(rows) -%}
    {{ adapter.dispatch('pairs_on_probe', 'evalstrata')(rows) }}
{%- endmacro %}

{% macro postgres__pairs_on_probe(rows) -%}
    select a.block, a.signature as signature_a, a.slack as slack_a, b.signature as signature_b, b.slack as slack_b
    from {{ rows }} as a
    inner join {{ rows }} as b on a.block = b.block and a.trigram = b.trigram
    where a.is_probe
{%- endmacro %}

{% macro duckdb__pairs_on_probe(rows) -%}
    select block, signature_a, slack_a, unnest(signatures) as signature_b, unnest(slacks) as slack_b
    from (
        select block, signatures, slacks, unnest(probe_signatures) as signature_a, unnest(probe_slacks) as slack_a
        from (
            select
                block,
                list(signature) as signatures,
                list(slack) as slacks,
                list(signature) filter (where is_probe) as probe_signatures,
                list(slack) filter (where is_probe) as probe_slacks
            from {{ rows }}
            group by block, trigram
        ) as trigram_lists
    ) as probes
{%- endmacro %}

{% macro spark__pairs_on_probe(rows) -%}
    select block, a.signature as signature_a, a.slack as slack_a, b.signature as signature_b, b.slack as slack_b
    from (
        select block, collect_list(struct(signature, slack, is_probe)) as members
        from {{ rows }}
        group by block, trigram
    ) as trigram_lists
    lateral view explode(members) firsts as a
    lateral view explode(members) seconds as b
    where a.is_probe
{%- endmacro %}


{#- How many bits differ between two bigints. -#}
{% macro differing_bits(a, b) -%}
    {{ adapter.dispatch('differing_bits', 'evalstrata')(a, b) }}
{%- endmacro %}

{% macro duckdb__differing_bits(a, b) -%}
    bit_count(xor({{ a }}, {{ b }}))
{%- endmacro %}

{% macro postgres__differing_bits(a, b) -%}
    bit_count(cast({{ a }} # {{ b }} as bit(64)))
{%- endmacro %}

{% macro spark__differing_bits(a, b) -%}
    bit_count({{ a }} ^ {{ b }})
{%- endmacro %}


{#- a < b, with text in the order of its UTF-8 bytes. -#}
{% macro sorts_before(a, b) -%}
    {{ adapter.dispatch('sorts_before', 'evalstrata')(a, b) }}
{%- endmacro %}

{% macro default__sorts_before(a, b) -%}
    {{ a }} < {{ b }}
{%- endmacro %}

{#- Numbers refuse a collation, and the type of the ids is unknown until the query runs. -#}
{% macro postgres__sorts_before(a, b) -%}
    case jsonb_typeof(to_jsonb({{ a }}))
        when 'string' then cast({{ a }} as text) collate "C" < cast({{ b }} as text)
        else {{ a }} < {{ b }}
    end
{%- endmacro %}


{#- Keeps the planner from repeating a CTE's work for each reader. Spark has no such keyword. -#}
{% macro computed_once() -%}
    {{ adapter.dispatch('computed_once', 'evalstrata')() }}
{%- endmacro %}

{% macro default__computed_once() %}materialized{% endmacro %}

{% macro spark__computed_once() %}{% endmacro %}


{% macro array_of(values) -%}
    {{ adapter.dispatch('array_of', 'evalstrata')(values) }}
{%- endmacro %}

{% macro default__array_of(values) %}array[{{ values }}]{% endmacro %}

{% macro spark__array_of(values) %}array({{ values }}){% endmacro %}


{% macro array_rows(array) -%}
    {{ adapter.dispatch('array_rows', 'evalstrata')(array) }}
{%- endmacro %}

{% macro default__array_rows(array) %}unnest({{ array }}){% endmacro %}

{% macro spark__array_rows(array) %}explode({{ array }}){% endmacro %}
