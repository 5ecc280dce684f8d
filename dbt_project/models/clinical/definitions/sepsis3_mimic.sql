-- Sepsis-3 as MIT-LCP's mimic-code reads it, for comparison with the literature: in the window of a suspected infection
-- (sepsis_hours_before = 48, sepsis_hours_after = 24), SOFA is at least sepsis_sofa_points = 2. The baseline is 0, so
-- chronic dysfunction counts. So do screening swabs and serology, and a dose before admission does not.
-- A dose answers only the earliest culture in reach.
-- The window is in whole hours, and onset is in the first of them from admission that has such a SOFA: at the deciding
-- measurement, or at the hour's start if that was earlier.
with doses as (
    select doses.*
    from {{ ref('antimicrobial_doses') }} as doses
    inner join {{ ref('stays') }} using (stay_key)
    where class = 'antibacterial'
        and {{ latest_moment('given_at') }} >= admitted_at and coalesce(given_at < discharged_at, true)
),

pairs as ({{ suspicion_pairs(ref('cultures'), 'doses', earliest_only=true) }}),

-- mimic-code takes a date for its midnight.
suspicions as (select stay_key, onset_at, onset_at as latest_at, known_at from pairs),

windows as ({{ hours_around_suspicions(var('sepsis_hours_before'), var('sepsis_hours_after'), 'suspicions') }}),

results as {{ streamed() }} (select * from {{ ref('sofa_points') }} where basis = 'result' and hour >= 0),

hours as ({{ deciding_hours('windows', 'results') }}),

points as (select *, {{ var('sepsis_sofa_points') }} as needed from results semi join hours using (stay_key, hour)),

sofa as ({{ hours_with_enough('points', 'stay_key') }})

select
    stay_key,
    greatest(sofa.onset_at, hours.starts_at) as onset_at,
    greatest(sofa.known_at, hours.suspicion_known_at) as known_at,
    hours.suspected_at
from hours
inner join sofa using (stay_key, hour)
