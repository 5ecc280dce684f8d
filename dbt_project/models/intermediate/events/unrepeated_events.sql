-- The raw events that have no copy or version, and which of them are routine: a plausible plain number with no words
-- beside it, measured during its stay and known within its hour. The rules for the rest are in other_events.
{{ config(materialized='ephemeral') }}

with repeats as (select {{ event_identity() }} as identity_hash from {{ ref('repeated_events') }}),
admissions as (select * from {{ ref('admissions') }}),
routine_readings as (select * from {{ ref('readings') }} where is_routine),

hashed as {{ streamed() }} (
    select *, {{ event_identity() }} as identity_hash
    from {{ ref('stg_events') }}
    {{ among('encounter_id', 'admissions') }}
),

unrepeated as {{ streamed() }} (select * from hashed anti join repeats using (identity_hash))

select
    unrepeated.*,
    admissions.stay_key,
    routine_readings.concept,
    routine_readings.amount,
    routine_readings.fresh_hours,
    greatest(unrepeated.occurred_at, unrepeated.available_at) as known_at,
    {{ hour_of('unrepeated.occurred_at') }} as hour,
    coalesce(
        routine_readings.amount is not null
        and coalesce(unrepeated.problem, admissions.problem) is null
        and (routine_readings.concept != 'weight' or routine_readings.amount >= admissions.lowest_weight_kg)
        and not (unrepeated.retracted or unrepeated.date_only)
        and hour between 0 and {{ var('longest_stay_hours') }} - 1
        and coalesce(unrepeated.occurred_at <= least(admissions.ended_at, admissions.alive_until), true)
        and coalesce({{ hour_of('unrepeated.available_at') }} <= hour, true),
        false
    ) as is_routine
from unrepeated
inner join admissions on unrepeated.source = admissions.source and unrepeated.encounter_id = admissions.encounter_id
left join routine_readings
    on unrepeated.source = routine_readings.source
    and unrepeated.attribute = routine_readings.attribute
    and unrepeated.value = routine_readings.value
    and {{ unit_and_words('unrepeated.unit', 'unrepeated.') }} is not distinct from routine_readings.unit_and_words
