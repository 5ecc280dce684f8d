-- For stays coded with severe sepsis, what the coded definitions test. A reading holds from its own hour until the
-- next one, or until it goes stale.
with coded as (select stay_key from {{ ref('coded_conditions') }} where condition = 'severe_sepsis'),

measured as (
    select stay_key, concept as measure, value, occurred_at, hour, fresh_hours, known_hour
    from {{ ref('facts') }}
    semi join coded using (stay_key)
    where concept in ('lactate', 'sbp', 'creatinine', 'bilirubin', 'platelets', 'inr') and superseded_at is null
    union all
    select stay_key, measure, value, occurred_at, hour, concepts.fresh_hours, first_known_hour
    from {{ ref('pf_ratios') }}
    semi join coded using (stay_key)
    inner join {{ ref('concepts') }} as concepts on concepts.concept = 'pao2'
    where measure = 'pf_ratio' and superseded_hour is null
),

pressures as (
    select
        stay_key,
        occurred_at,
        hour,
        max(fresh_hours) as fresh_hours,
        max(known_hour) as known_hour,
        max({{ points_by_measure(bands_of('severe_sepsis')) }}) > 0 as is_low
    from measured
    where measure = 'sbp'
    group by all
),

run_starts as (
    select
        *,
        case
            when is_low and lag(is_low) over in_order and hour <= lag(hour + fresh_hours) over in_order then null
            else occurred_at
        end as starts_run_at
    from pressures
    window in_order as (partition by stay_key order by occurred_at)
),

runs as (select *, max(starts_run_at) over (partition by stay_key order by occurred_at) as started_at from run_starts),

-- Hypotension has lasted from the first of a run of low readings to the present one.
readings as (
    select * from measured
    union all
    select
        stay_key,
        'hypotension_minutes' as measure,
        {{ seconds_between('started_at', 'occurred_at') }} / 60 as value,
        occurred_at,
        hour,
        fresh_hours,
        max(known_hour) over (partition by stay_key, started_at order by occurred_at) as known_hour
    from runs
)

select
    stay_key,
    measure,
    value,
    occurred_at as first_at,
    hour,
    greatest(
        hour,
        least(lead(hour) over in_turn - 1, hour + fresh_hours)
    ) as end_hour,
    known_hour as first_known_hour,
    null::integer as superseded_hour
from readings
window in_turn as (partition by stay_key, measure order by occurred_at asc, value asc, fresh_hours asc, known_hour desc)
union all
select stay_key, measure, value, charted_at, hour, hour as end_hour, known_hour, null
from {{ ref('coded_sepsis_volumes') }}
where value is not null
