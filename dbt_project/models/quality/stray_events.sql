-- An open stay has no discharge to reject a mistyped month or year by, and a late available_at is never rejected.
-- Unless it is in the future, such a time moves its source's clock, which every open stay's hours run to.
{% set silent_days = 27 %}

with stays as (select * from {{ ref('stays') }}),
clocks as (select * from {{ ref('source_clocks') }}),

newest as (
    select stay_key, max(known_at) as known_at from {{ ref('facts') }} where concept != 'diagnosis' group by stay_key
),

watched as (
    select stays.stay_key, stays.source, stays.encounter_id, stays.admitted_at
    from stays
    inner join newest on stays.stay_key = newest.stay_key
    inner join clocks on stays.source = clocks.source
    where stays.is_open
        or (newest.known_at >= clocks.latest_at and stays.source in (select source from stays where is_open))
),

spaced as (
    select
        watched.*,
        facts.concept,
        facts.occurred_at,
        facts.known_at,
        coalesce(lag(facts.known_at) over (partition by watched.stay_key order by facts.known_at), admitted_at)
            as silent_since
    from {{ ref('facts') }} as facts
    inner join watched on facts.stay_key = watched.stay_key
    where not facts.is_derived and facts.concept != 'diagnosis' and facts.superseded_at is null
)

select stay_key, source, encounter_id, concept, occurred_at, known_at, silent_since
from spaced
where known_at > {{ add_hours('silent_since', 24 * silent_days) }}
