-- The acute rise in SOFA that definitions/sepsis3.sql describes, for each suspicion that has one: as it looked during
-- the stay, and `after_coding`. A point is above an organ's baseline if the organ gained it after the window opened.
{% set baseline = choice('sepsis_baseline', ['before_window', 'zero', 'lowest_in_window', 'lowest_in_24_hours']) %}
{% set suspicions = choice('sepsis_suspicions', {'all': 'true', 'first': 'suspected_at = first_suspected_at'}) %}

with stays as (select * from {{ ref('stays') }}),

{% if baseline.startswith('lowest') %}
points as (
    select *, false as is_chronic
    from ({{ total_sofa_rise(24 if baseline == 'lowest_in_24_hours' else none) }}) as risen
),
{% else %}
windows as ({{ hours_around_suspicions(var('sepsis_hours_before'), var('sepsis_hours_after')) }}),

evidence as {{ streamed() }} (select * from {{ ref('sofa_points') }} where basis != 'older_result'),

hours as ({{ deciding_hours('windows', 'evidence') }}),

-- What arose during the stay is not chronic. Dialysis within an hour of the hospital's door was begun elsewhere.
conditions as (
    select stay_key, condition
    from {{ ref('coded_conditions') }}
    inner join stays using (stay_key)
    where not is_open and (present_on_admission is not false or condition = 'acute_kidney_injury')
    union all
    select stay_key, 'dialysis_dependence' as condition
    from {{ ref('treatments') }}
    inner join stays using (stay_key)
    where concept = 'dialysis' and superseded_hour is null
        and started_at <= {{ add_hours('least(admitted_at, hospital_admitted_at)', 1) }}
),

-- Dialysis that comes with acute kidney injury is not chronic.
codes as (
    select
        stay_key,
        bool_or(condition = 'end_stage_renal_disease')
        or (bool_or(condition = 'dialysis_dependence') and not bool_or(condition = 'acute_kidney_injury'))
            as has_no_kidney_function,
        bool_or(condition in ('chronic_renal_failure', 'dialysis_dependence')) as has_kidney_disease,
        bool_or(condition = 'cirrhosis') as has_cirrhosis,
        bool_or(condition = 'blood_cancer') as has_blood_cancer
    from conditions
    where '{{ baseline }}' = 'before_window'
    group by stay_key
),

best_scores as (
    select stay_key, part, min(points) as best
    from {{ ref('score_findings') }}
    inner join codes using (stay_key)
    where score = 'sofa' and superseded_hour is null and measure != 'daily_urine' and case part
        when 'renal' then has_kidney_disease
        when 'liver' then has_cirrhosis
        when 'coagulation' then has_blood_cancer
    end
    group by all
),

points as (
    select
        stay_key, suspected_at, hour, part, point, met_at,
        {{ var('sepsis_sofa_points') }} as needed,
        greatest(suspicion_known_at, known_at, since_known_at) as known_at,
        coalesce((part = 'renal' and has_no_kidney_function) or (point <= best and basis != 'dialysis'), false)
            as is_chronic
    from hours
    inner join evidence using (stay_key, hour)
    left join codes using (stay_key)
    left join best_scores using (stay_key, part)
    where met_at <= closes_at and (since >= opens_at or '{{ baseline }}' = 'zero')
),
{% endif %}

firsts as (select stay_key, min(onset_at) as first_suspected_at from {{ ref('suspicions') }} group by stay_key),

readings as (
    select points.*, moments.after_coding
    from points
    inner join firsts using (stay_key)
    cross join (values (false), (true)) as moments (after_coding)
    where {{ suspicions }} and not (after_coding and is_chronic)
)

{{ first_onsets('readings', 'stay_key, suspected_at, after_coding', sofa_organs()) }}
