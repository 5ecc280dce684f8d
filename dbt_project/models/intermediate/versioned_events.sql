-- Every raw event with its stay, and whether it is a copy or has a later version.
{{ config(materialized='ephemeral') }}
{% set columns = 'source, encounter_id, load_id, event_id, ' ~ event_content() %}

with raw_events as (select * from {{ ref('stg_events') }}),
repeats as (select * from {{ ref('repeated_events') }}),
admissions as (select * from {{ ref('admissions') }}),

stays as (
    select
        stay_key, source, encounter_id, admitted_at, ended_at, weight_kg,
        problem as stay_problem,
        coalesce(hospital_discharged_at, ended_at) as coded_at
    from admissions
),

placed as (
    select *, {{ event_identity() }} as identity_hash from raw_events inner join stays using (source, encounter_id)
)

select
    {{ columns }}, stay_key, admitted_at, ended_at, weight_kg, stay_problem, coded_at,
    false as is_copy, false as is_superseded, null::timestamp as superseded_at
from placed
anti join (select stay_key, {{ event_identity() }} as identity_hash from repeats) as suspects
    using (stay_key, identity_hash)
union all
select
    {{ columns }}, stay_key, admitted_at, ended_at, weight_kg, stay_problem, coded_at,
    is_copy, is_superseded, superseded_at
from repeats
inner join stays using (stay_key, source, encounter_id)
