{{ config(materialized='table') }}

-- 150,000 accounts, four to a postcode. The first 1,600 are pairs of namesakes; no other neighbours share a name.
with serials as (
    select unnest(range(150000)) as serial
),

opened as (
    select
        serial,
        case when serial < 1600 then serial - serial % 2 else serial end as person,
        timestamp '2019-01-01' + to_days(cast(serial * 7919 % 2800 as integer)) as opened_at,
        -- These renames follow the demo's window. They part some namesakes and make new ones.
        case when serial % 97 = 0 then timestamp '2026-12-01' + to_hours(serial % 500) end as renamed_at
    from serials
),

versions as (
    select
        serial,
        person,
        opened_at as valid_from,
        renamed_at as valid_to
    from opened
    union all
    select
        serial,
        (person + 37500) % 150000 as person,  -- takes the next neighbour's name
        renamed_at as valid_from,
        null as valid_to
    from opened
    where renamed_at is not null
),

housed as (
    select
        *,
        person % 37500 as street,
        person // 37500 as door,
        cast('0x' || substr(md5('street|' || person % 37500), 1, 8) as bigint) as roll
    from versions
)

select
    housed.serial,
    'A' || (200000 + housed.serial * 7919 % 150001) as id,
    case
        when housed.serial >= 1600 or housed.serial % 2 = 0 then first_names.phrase || ' ' || surnames.phrase
        when housed.serial % 6 = 1 then first_names.phrase || ' ' || surnames.phrase || 's'
        when housed.serial % 6 = 3 then upper(surnames.phrase) || ', ' || first_names.phrase
        else first_names.phrase || ' J ' || surnames.phrase
    end as full_name,
    string_split('B BS CF EH G L LS M NE NG', ' ')[1 + housed.street % 10] || (1 + housed.street // 10 % 25)
    || ' ' || (housed.street // 250 % 10) || substr('ABDEFGHJLNPQRST', 1 + housed.street // 2500, 1)
    || substr('ABDEFGHJLNPQRST', 1 + housed.roll % 15, 1) as postcode,
    case
        when housed.serial % 13 = 0 then 'business'
        when housed.serial % 13 < 4 then 'plus'
        else 'standard'
    end as segment,
    housed.valid_from,
    housed.valid_to
from housed
inner join {{ ref('demo_phrasebook') }} as first_names
    on first_names.pool = 'first_name' and first_names.slot = housed.roll % 900 + housed.door * 7
inner join {{ ref('demo_phrasebook') }} as surnames
    on surnames.pool = 'surname' and surnames.slot = housed.roll // 900 % 900 + housed.door * 11
