-- The raw events that may be copies or versions of one another, and what that makes of each.
-- Versions share an event_id: the latest available_at stands, then the latest load. Rows without an id that
-- are equal in every field count once. Sorting all events to find these few is slow, so a hash picks out
-- the suspects, and only they are compared. Each chunk reads raw several times, so chunks are larger than usual;
-- but not much, since in overlapping extracts every row is a suspect.
{{ config(meta={'chunk_scale': 2}) }}
{% set columns = 'source, encounter_id, load_id, event_id, ' ~ event_content() %}

with raw_events as (select * from {{ ref('stg_events') }}),
admissions as (select * from {{ ref('admissions') }}),

hashed as {{ streamed() }} (select *, {{ event_identity() }} as identity_hash from raw_events),
wanted as {{ streamed() }} (select * from hashed semi join admissions using (source, encounter_id)),

-- A correction can move an event to another stay, so versions are sought among all stays.
all_versions as {{ streamed() }} (
    select *
    from hashed
    semi join (select source, event_id from wanted where event_id is not null) as ids using (source, event_id)
    where event_id is not null
),

identities as (
    select identity_hash from wanted where event_id is null
    union all
    select identity_hash from all_versions
),

suspects as ({{ repeated('identity_hash', 'identities') }}),

judged as (
    select
        {{ columns }},
        row_number() over (partition by source, encounter_id, {{ event_content() }} order by load_id) > 1 as is_copy,
        false as is_superseded,
        null::timestamp as superseded_at
    from wanted
    semi join suspects using (identity_hash)
    where event_id is null
    union all
    select
        {{ columns }},
        false as is_copy,
        count(*) over later > 0 as is_superseded,
        min(greatest(occurred_at, available_at)) over later as superseded_at
    from all_versions
    semi join suspects using (identity_hash)
    window later as (
        partition by source, event_id
        order by
            available_at nulls first, load_id, retracted, value nulls last, occurred_at nulls last, encounter_id,
            attribute nulls last, unit nulls last
        rows between 1 following and unbounded following
    )
)

select stay_key, {{ columns }}, is_copy, is_superseded, superseded_at
from judged
inner join (select stay_key, source, encounter_id from admissions) as stays using (source, encounter_id)
