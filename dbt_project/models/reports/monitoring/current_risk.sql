-- Each stay's newest prediction of each study's main target, and why it may not alert. Scoring judged
-- the hour of the prediction. What has become known of the patient since then is judged here.
{% set silence = var('alert_silence_hours') %}

with predictions as (select * from {{ source('ml', 'current_predictions') }}),
models as (select model_id, target, threshold, domain from {{ source('ml', 'models') }}),
domain_sources as (select * from {{ source('ml', 'domain_sources') }}),
watched as (select * from {{ source('ml', 'watched_stays') }}),
stays as (select * from {{ ref('stays') }}),
tallies as (select * from {{ ref('stay_tallies') }}),
stale_stays as (select * from {{ ref('stale_stays') }}),

onsets as (
    {%- for known in [ref('known_sepsis'), ref('event_onsets'), source('ml', 'own_onsets')] %}
    select stay_key, source, definition, known_at from {{ known }} {{ 'union all' if not loop.last }}
    {%- endfor %}
),

-- With `is_open` in the window, a query for the open stays ranks no others' predictions.
newest as (
    select *
    from predictions
    inner join (select stay_key, is_open from stays) as states using (stay_key)
    inner join models using (model_id, target)
    qualify hour = max(hour) over (partition by study, stay_key, source, encounter_id, is_open)
),

own_sources as (select distinct model_id, source from domain_sources),

outcomes as (
    select domain_sources.model_id, onsets.stay_key, min(onsets.known_at) as known_at
    from onsets
    inner join domain_sources using (source, definition)
    group by all
),

judged as (
    select
        newest.* exclude (domain),
        stays.site,
        stays.unit,
        stays.admitted_at + to_hours(newest.hour + 1) as as_of,
        coalesce(
            newest.domain ->> 'never_sounds',
            case when own_sources.source is null then 'the model is not promoted for this source' end,
            -- As of the end of time: whatever is on record counts.
            {{ function('withheld').include(database=false) }}(
                timestamp 'infinity', stays.is_open, stays.died, stays.died_at, stays.discharged_at, outcomes.known_at,
                stays.last_complete_hour - {{ hour_of('tallies.latest_at', 'stays.admitted_at') }}, {{ silence }}
            ),
            case
                when not stays.is_open then 'the record has ended'
                when stale_stays.stay_key is not null then 'stale feed'
                when watched.stay_key is null or stays.last_complete_hour - newest.hour >= {{ silence }}
                    then 'the risk is out of date'
            end,
            watched.withheld
        ) as withheld
    from newest
    inner join stays on newest.stay_key = stays.stay_key
    left join tallies on newest.stay_key = tallies.stay_key
    left join own_sources on newest.model_id = own_sources.model_id and newest.source = own_sources.source
    left join outcomes on newest.model_id = outcomes.model_id and newest.stay_key = outcomes.stay_key
    left join stale_stays on newest.stay_key = stale_stays.stay_key
    left join watched
        on newest.model_id = watched.model_id and newest.stay_key = watched.stay_key
        and newest.hour = watched.newest_hour
),

explained as ({{ with_reasons('judged') }})

select
    study, model_id, stay_key, source, encounter_id, site, unit, is_open, hour, as_of, target, probability, threshold,
    alert and withheld is null as alert, reasons, scored_at, withheld, run_id
from explained
