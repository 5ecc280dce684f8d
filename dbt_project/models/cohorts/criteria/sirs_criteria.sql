-- Adults who meet enough SIRS criteria in the same hour, as in the lactate and mortality paper.
{{ config(materialized='per_stay') }}

with positive as (select stay_key from {{ ref('hourly_scores') }} where sirs >= {{ var('sirs_cohort_criteria') }})

select
    stay_key,
    age >= {{ var('adult_age') }} as must_be_adult,
    stay_key in (select stay_key from positive) as must_meet_{{ var('sirs_cohort_criteria') }}_sirs_criteria
from {{ ref('stays') }}
