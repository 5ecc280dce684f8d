-- Per stay, what became of its events and how far its measurements reach.
{% set measured = 'filter (where is_fact and value is not null)' %}

with events as (select * from {{ ref('events') }}),

-- No local clock is more than 14 h ahead of UTC.
loads as (select load_id, {{ add_hours('loaded_at', 14) }} as present from {{ source('raw', 'loads') }})

select
    stay_key,
    {% for outcome in ['accepted', 'superseded', 'rejected', 'unmapped'] %}
        count(*) filter (where outcome = '{{ outcome }}' and not is_second_part) as {{ outcome }},
    {% endfor %}
    min(hour) {{ measured }} as first_hour,
    min(known_hour) {{ measured }} as first_known_hour,
    max(hour) {{ measured }} as last_hour,
    -- A time that had not come when it was loaded is mistyped, unless the admission too was shifted into the future.
    max(case when date_only then occurred_at else known_at end) filter (
        where is_fact and concept != 'diagnosis' and known_hour < {{ var('longest_stay_hours') }}
        and case
            when occurred_at <= present and (date_only or known_at <= present) then true
            else {{ add_hours('known_at', '-known_hour::bigint') }} > present
        end
    ) as latest_at
from events
inner join loads on events.load_id = loads.load_id
group by stay_key
