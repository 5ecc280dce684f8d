-- A value holds from the hour in which it became the newest known, until the next or until it goes stale.
-- depends_on: {{ ref('concept_slots') }}
with arrivals as (select * from {{ ref('arrivals') }}),
hours as (select * from {{ ref('hours') }}),

spans as ({{ carried_forward('arrivals') }}),

cells as (select stay_key, slot, value, {{ each_integer('spans.hour', 'held_until') }} as hour from spans)

{{ concepts_by_hour('cells', 'hours') }}
where hours.is_live
