{{ config(schema='intermediate') }}
-- Suspected infection (Seymour et al., JAMA 2016;315:762): a culture and then a systemic antibiotic
-- (antibiotic_within_hours = 72), or the antibiotic and then a culture (culture_within_hours = 24). Both ends are
-- included. Suspicion dates from the first of the two, and is known when both are.
--
-- A dose answers the earliest culture in reach, and also the last one up to the dose. So a patient who is cultured and
-- treated again two days later is suspected again. An event with only a date pairs if any moment of that day would,
-- and on the same day a culture with a time goes before it.
-- A screening swab, or serology, is no culture (infection_specimens = diagnostic), and one dose is enough
-- (antibiotic_course_hours = 0), by any systemic route (antibiotic_routes = systemic).
{% set specimens = choice('infection_specimens', {
    'diagnostic': 'not is_screen', 'blood': 'is_blood', 'all': 'true', 'none': 'false',
}) %}
{% set routes = choice('antibiotic_routes', {'systemic': 'true', 'parenteral': 'is_parenteral is not false'}) %}
{% set gap = var('antibiotic_course_gap_hours') %}

with cultures as (select * from {{ ref('cultures') }} where {{ specimens }}),

-- A dose before admission belongs to the stay; one after discharge belongs to what came next.
doses as (
    select
        stay_key, given_at, date_only, known_at, died_at,
        lag(given_at) over (partition by stay_key order by given_at) as previous_at
    from {{ ref('antimicrobial_doses') }}
    inner join {{ ref('stays') }} using (stay_key)
    where class = 'antibacterial' and {{ routes }} and coalesce(given_at < discharged_at, true)
),

courses as (
    select
        *,
        max(case when previous_at is null or given_at > {{ add_hours('previous_at', gap) }} then given_at end)
            over (partition by stay_key order by given_at) as started_at
    from doses
),

-- A course is long enough once it has lasted antibiotic_course_hours, or when death cuts it short.
long_courses as (
    select
        stay_key,
        started_at,
        max(given_at) as last_dose_at,
        min(case
            when given_at >= {{ add_hours('started_at', var('antibiotic_course_hours')) }} then known_at
            when died_at <= {{ add_hours('given_at', gap) }} then greatest(died_at, known_at)
        end) as known_at
    from courses
    group by all
),

antibiotics as (
    select
        stay_key, started_at, last_dose_at, given_at, date_only,
        greatest(courses.known_at, long_courses.known_at) as known_at
    from courses
    inner join long_courses using (stay_key, started_at)
    where long_courses.known_at is not null
),

pairs as ({{ suspicion_pairs('cultures', 'antibiotics') }})

select
    stay_key, onset_at, latest_at, known_at, antibiotic_at, antibiotic_date_only, culture_at, culture_date_only,
    last_event_at
from pairs
union all
-- Where no culture is asked for, each course is a suspicion.
select
    stay_key, started_at, min({{ latest_moment('given_at') }}), min(known_at), given_at, bool_and(date_only),
    null, null, last_dose_at
from antibiotics
where given_at = started_at and {{ as_text(var('infection_specimens')) }} = 'none'
group by stay_key, started_at, given_at, last_dose_at
