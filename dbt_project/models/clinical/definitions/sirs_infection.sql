-- Sepsis as the 1992 consensus had it (Bone et al., Chest 1992;101:1644): an infection with 2 SIRS criteria.
-- They hold in one hour of the window of a suspected infection (sepsis_hours_before = 48, sepsis_hours_after = 24).
-- Onset is when the deciding measurement was taken.
with windows as ({{ hours_around_suspicions(var('sepsis_hours_before'), var('sepsis_hours_after')) }}),

hours as ({{ deciding_hours('windows', ref('sirs_points')) }}),

criteria as (
    select
        stay_key, suspected_at, hour, part, point, met_at, 2 as needed,
        greatest(suspicion_known_at, known_at) as known_at
    from hours
    inner join {{ ref('sirs_points') }} using (stay_key, hour)
    where met_at <= closes_at
)

{{ first_onsets('criteria', 'stay_key, suspected_at') }}
