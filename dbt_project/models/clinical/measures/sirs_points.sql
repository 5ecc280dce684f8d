-- For the stays that may have sepsis, each criterion of SIRS in each hour that meets it. `met_at` is when the
-- measurement behind it was taken.
with stays as (
    select *
    from {{ ref('stays') }}
    where stay_key in (
        select stay_key from {{ ref('suspicions') }}
        union
        select stay_key from {{ ref('coded_conditions') }} where condition = 'severe_sepsis'
    )
),

readings as (
    {{ held_readings(bands_of('sirs') | map(attribute='concept') | unique | list, ref('facts'), 'stays') }}
),

scored as ({{ with_points(bands_of('sirs'), 'readings') }}),

-- A criterion that the hour took over from the one before is not first met by its own reading.
spans as (
    select
        stay_key,
        part,
        known_hour,
        hour as first_hour,
        greatest(hour, held_until) as last_hour,
        {{ each_integer(1, 'points') }} as point,
        met_at
    from (
        select
            *,
            case
                when lag(points) over in_turn >= points and lag(held_until + 1) over in_turn = hour
                    and lag(hour) over in_turn < hour then lag(occurred_at) over in_turn
                else occurred_at
            end as met_at
        from scored
        window in_turn as (
            partition by stay_key, measure order by occurred_at asc, value asc, held_until asc, known_hour desc
        )
    ) as dated
)

select stay_key, part, point, hour, met_at, known_at, is_new
from ({{ evidence_by_hour('spans', 'part, point', 'stays') }}) as evidence
