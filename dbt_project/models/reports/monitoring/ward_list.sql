-- The patients who are watched now: the newest risk of each study, and the newest value of each score that sounds.
with risks as (select * from {{ ref('current_risk') }} where is_open and withheld is null),
watched as (select * from {{ source('ml', 'watched_stays') }} where score is not null and withheld is null),
outbox as (select * from {{ source('ml', 'outbox') }}),
stays as (select * from {{ ref('stays') }}),
stale_stays as (select * from {{ ref('stale_stays') }}),

scores as (
    select watched.*, stays.admitted_at + to_hours(watched.newest_hour + 1) as as_of
    from watched
    inner join stays on watched.stay_key = stays.stay_key and watched.newest_hour = stays.last_complete_hour
    anti join stale_stays on watched.stay_key = stale_stays.stay_key
    where stays.is_open and stays.died is not true
),

newest as (
    select study, model_id, stay_key, hour, as_of, run_id, target, probability, threshold from risks
    union all by name
    select study, model_id, stay_key, newest_hour as hour, as_of, target, score, threshold from scores
),

last_alerts as (
    select study, stay_key, max_by(alert_id, as_of) as alert_id, max_by(sounded_at, as_of) as sounded_at
    from outbox
    group by all
),

listed as (select * from newest left join last_alerts using (study, stay_key))

select *, coalesce(probability, score) >= threshold as alert from ({{ for_the_ward('listed') }}) as worded
