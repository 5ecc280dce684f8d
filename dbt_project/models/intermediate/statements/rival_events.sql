-- The raw events that share an id, or else a stay, time and attribute, with another. Comparing all events to find
-- these few is slow, so a hash picks them out.
{{ config(materialized=reused()) }}

with admissions as (select * from {{ ref('admissions') }}),
loads as (select * from {{ ref('stg_loads') }}),
text_rules as (select * from {{ ref('attribute_rules') }} where kind in ('text', 'code')),

hashed as {{ streamed() }} (select *, {{ event_identity() }} as identity_hash from {{ ref('stg_events') }}),
wanted as {{ streamed() }} (select * from hashed {{ among('encounter_id', 'admissions') }}),

-- A correction can move an event to another stay, so ids are sought among all stays.
candidates as {{ streamed() }} (
    select {{ event_columns() }}, position, identity_hash from wanted where event_id is null
    union all
    select {{ event_columns() }}, position, identity_hash
    from hashed
    {{ among('event_id', 'wanted') }}
    where event_id is not null
),

shared as ({{ repeated('identity_hash', 'candidates') }}),
sharing as (select * from candidates semi join shared using (identity_hash)),

-- Different values that one file gives for a moment, with no id, are simply several measurements.
contested as (
    select identity_hash
    from sharing
    group by identity_hash
    having count(event_id) > 0 or count(status) > 0 or bool_or(retracted) or min(load_id) < max(load_id)
        or count(distinct value) < count(*)
),

rivals as (select * from sharing semi join contested using (identity_hash))

select
    rivals.*,
    loads.file,
    loads.loaded_at,
    loads.present,
    -- Which drug, specimen or diagnosis it is. Two of them at one moment are two events.
    case
        when text_rules.kind is not null and not (text_rules.names_drug and rivals.status is not null) then rivals.value
    end as item,
    -- Rows of different specimens are never versions. Between different statuses, versions_by_status decides.
    concat_ws(
        ', ',
        coalesce(nullif(status_words.meaning, 'running'), lower(rivals.status)),
        {{ plain_word('rivals.specimen') }}
    ) as variant
from rivals
inner join loads on rivals.load_id = loads.load_id
left join text_rules on rivals.source = text_rules.source and rivals.plain_attribute = text_rules.plain_attribute
{{ join_meaning('status', 'rivals.status', 'rivals.source') }}
