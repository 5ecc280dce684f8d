-- Older patients with a long hospital stay and each of six vital signs, as in the boosted-trees paper.
{{ config(materialized='per_stay') }}

with with_vitals as (
    select stay_key
    from {{ ref('hourly') }}
    group by all
    having least(count(heart_rate), count(resp_rate), count(temperature), count(sbp), count(dbp), count(spo2)) > 0
)

select
    stay_key,
    age >= {{ var('high_risk_age') }} as must_be_{{ var('high_risk_age') | replace('.', '_') }}_or_over,
    coalesce(hospital_discharged_at, {{ stay_end() }})
        >= {{ add_hours('least(hospital_admitted_at, admitted_at)', var('high_risk_hours')) }}
        as must_spend_{{ var('high_risk_hours') | replace('.', '_') }}_hours_in_hospital,
    stay_key in (select stay_key from with_vitals) as must_have_six_vital_signs
from {{ ref('stays') }}
