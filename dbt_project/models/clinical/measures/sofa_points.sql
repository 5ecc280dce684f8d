-- For the adults who may have sepsis, each point of each organ in each hour: an organ that scores 3 has the points 1, 2
-- and 3. `met_at` is when the measurement behind it was taken, and `since` when the organ last gained that point.
--
-- `basis` says what the point rests on:
--   result        a finding of SOFA, in this hour or the 23 before
--   older_result  an earlier one, whose test has not been repeated. It is no part of SOFA, but time alone heals no
--                 organ, so the same result on a later day is not a rise. Urine does not stand in for a creatinine.
--   vasopressor   any vasopressor, whatever its dose: 2 cardiovascular points
--   dialysis      4 renal points, which the kidney keeps between sessions (dialysis_course_gap_hours = 168)
with stays as (
    select *
    from {{ ref('stays') }}
    where not is_child and stay_key in (
        select stay_key from {{ ref('suspicions') }}
        union
        select stay_key from {{ ref('cultures') }} semi join {{ ref('antimicrobial_doses') }} using (stay_key)
    )
),

results as (
    select
        *,
        measure in ('{{ treatment_concepts() | join("', '") }}') as is_infusion,
        measure = 'daily_urine' as is_urine
    from {{ ref('score_findings') }}
    semi join stays using (stay_key)
    where score = 'sofa' and superseded_hour is null
),

{% set in_turn = time_then_hour('first_at', 'first_known_hour') %}
repeats as (
    select
        *,
        case
            when is_urine then min(first_at) over later
            else min(case when not is_urine then first_at end) over later
        end as repeated_at,
        case
            when is_urine then min_by(first_known_hour, {{ in_turn }}) over later
            else min_by(first_known_hour, case when not is_urine then {{ in_turn }} end) over later
        end as repeat_known_hour
    from results
    window later as (
        partition by stay_key, part order by -{{ epoch_microseconds('last_at') }}
        range between unbounded preceding and 1 preceding
    )
),

sessions as (
    select *, {{ add_hours('stopped_at', var('dialysis_course_gap_hours')) }} as held_until
    from {{ ref('treatments') }}
    where concept = 'dialysis' and superseded_hour is null
),

courses as (
    select *, lag(held_until) over (partition by stay_key order by started_at) >= started_at as follows_another
    from sessions
),

findings as (
    select
        stay_key, part, points, 'result' as basis, first_at as met_at, hour, last_counted_hour, first_known_hour,
        case when not is_infusion then coalesce(repeated_at, {{ stay_end() }}) end as held_until,
        case when not is_infusion then repeat_known_hour end as repeat_known_hour,
        null::timestamp as begun_at
    from repeats
    inner join stays using (stay_key)
    union all
    select
        stay_key, 'cardiovascular', 2, 'vasopressor', started_at, hour, end_hour + 23, first_known_hour,
        null, null, null
    from {{ ref('vasopressors') }}
    where superseded_hour is null
    union all
    select
        stay_key, 'renal', 4, 'dialysis', started_at, hour, end_hour + 23, first_known_hour, held_until, null,
        max(case when follows_another is not true then started_at end) over (partition by stay_key order by started_at)
    from courses
),

points as (
    select
        findings.*,
        admitted_at,
        coalesce(repeat_known_hour, hour) as repeat_hour,
        greatest(held_until, {{ add_hours('admitted_at', 'last_counted_hour + 1') }}) as lost_at,
        {{ each_integer(1, 'points') }} as point
    from findings
    inner join stays using (stay_key)
),

gains as (
    select
        *,
        coalesce(met_at > max(lost_at) over earlier, true) as is_gain,
        max_by(repeat_hour, {{ time_then_hour('lost_at', 'repeat_hour') }}) over earlier as loss_known_hour
    from points
    window earlier as (
        partition by stay_key, part, point order by {{ epoch_microseconds('met_at') }}
        range between unbounded preceding and 1 preceding
    )
),

-- That a point is gained again is known only once the better result in between is.
dated as (
    select
        *,
        coalesce(begun_at, max(case when is_gain then met_at end) over so_far) as since,
        max(case when is_gain then loss_known_hour end) over so_far as since_known_hour
    from gains
    window so_far as (partition by stay_key, part, point order by met_at)
),

spans as (
    select
        stay_key, part, point, basis, since, since_known_hour, met_at, first_known_hour as known_hour,
        hour as first_hour, last_counted_hour as last_hour
    from dated
    union all
    select
        stay_key, part, point, 'older_result', since, since_known_hour, met_at, first_known_hour,
        last_counted_hour + 1, {{ hour_of('lost_at') }} - 1
    from dated
    where basis = 'result'
)

select
    stay_key, part, point, basis, hour, met_at, known_at, is_new, since,
    {{ add_hours('admitted_at', 'since_known_hour + 1') }} as since_known_at
from ({{ evidence_by_hour('spans', 'part, point, basis, since, since_known_hour', 'stays') }}) as evidence
