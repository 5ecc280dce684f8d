-- Each hour at whose end a stay's newest known value of a concept may be a different one.
-- Among a concept's rows of one hour, the one with the greatest `recency` is that value.
{{ config(materialized='ephemeral') }}
{% set never = 1000000 %}

with facts as (select * from {{ ref('facts') }}),
slots as (select * from {{ ref('concept_slots') }}),

readings as {{ streamed() }} (
    select
        facts.stay_key,
        slots.slot,
        facts.value,
        facts.hour,
        facts.known_hour,
        facts.superseded_hour,
        coalesce(facts.hour + facts.fresh_hours, {{ never }}) as last_fresh_hour,
        {{ recency() }} as recency
    from facts
    inner join slots on facts.concept = slots.concept
    where facts.superseded_hour is null or facts.superseded_hour > facts.known_hour
),

-- A late result never displaces a newer measurement. Joining day by day keeps long stays cheap.
late as (
    select
        *,
        {{ each_integer('floor(hour / 24)::integer', 'floor(least(known_hour, hour + 8760) / 24)::integer') }} as day
    from readings
    where known_hour > hour
),

overtaken as (
    select late.stay_key, late.slot, late.known_hour, late.recency
    from readings as newer
    inner join late
        on newer.stay_key = late.stay_key and newer.slot = late.slot and floor(newer.hour / 24)::integer = late.day
    where newer.recency > late.recency
        and newer.known_hour <= late.known_hour
        and coalesce(newer.superseded_hour > late.known_hour, true)
),

-- When a value is corrected or retracted, the newest of those that remain takes over, if there is one.
withdrawals as (
    select distinct stay_key, slot, superseded_hour as hour from readings where superseded_hour is not null
),

restated as (
    select
        withdrawals.stay_key,
        withdrawals.slot,
        withdrawals.hour,
        coalesce(max_by(readings.value, readings.recency), 0) as value,
        coalesce(max_by(readings.last_fresh_hour, readings.recency), -{{ never }}) as last_fresh_hour,
        coalesce(max(readings.recency), 0) as recency
    from withdrawals
    left join readings
        on withdrawals.stay_key = readings.stay_key
        and withdrawals.slot = readings.slot
        and withdrawals.hour between readings.known_hour and coalesce(readings.superseded_hour - 1, {{ never }})
    group by withdrawals.stay_key, withdrawals.slot, withdrawals.hour
)

-- Only late rows go through the join, which an engine may answer by holding all of them in memory.
select stay_key, slot, hour, value, last_fresh_hour, recency
from readings
where known_hour = hour
union all
select stay_key, slot, known_hour as hour, value, last_fresh_hour, recency
from (select * from readings where known_hour > hour) as delayed
anti join overtaken using (stay_key, slot, known_hour, recency)
union all
select stay_key, slot, hour, value, last_fresh_hour, recency
from restated
