-- What to read comes from the seeds that dbt maps it with, and from the user's mappings.
create or replace temp macro seed(name) as table
from read_csv(getvariable('seeds') || '/' || name || '.csv', all_varchar = true, header = true, delim = ',', quote = '"');

create or replace temp table items as
with concepts as (
    select concept, kind from raw.user_concepts
    union all
    select concept, kind from seed('concept_dictionary') anti join raw.user_concepts using (concept)
    union all
    select 'blood_pressure', 'level'
),

mappings as (
    select 1 as precedence, attribute, concept, unit
    from raw.user_attributes
    where coalesce(source = getvariable('source'), true)
    union all
    select 2, attribute, concept, unit
    from seed('source_attributes')
    where coalesce(getvariable('format') in string_split(format, ' '), true)
    union all
    select 3, concept, concept, null from concepts
)

select distinct on (item)
    lower(attribute) as item, attribute, concept, kind, unit,
    precedence = 3 as is_own_name,
    precedence = 1 or (is_own_name and concept in (select concept from raw.user_concepts)) as is_users
from mappings
join concepts using (concept)
order by item, precedence, attribute;

-- A load is read again when this changes for an item that it met. A list that a table
-- depends on counts as one item.
create or replace temp view readings as
select item, concat_ws(', ', concept, kind, unit, if(is_own_name, 'by its name', null)) as read_as from items
union all
select 'more_antibiotics', array_to_string(getvariable('more_antibiotics'), ', ')
union all
select 'weights in kg', string_agg(item, ', ' order by item) from items where concept = 'weight' and unit = 'kg';
