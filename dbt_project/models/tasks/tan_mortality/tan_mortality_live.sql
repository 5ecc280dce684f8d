-- The worst value of the last 24 hours, from the end of the first recorded day on. With none, the newest known
-- value is carried forward: the one part of left-centre-right imputation that needs no future.
with hours as (select * from {{ ref('hours') }}),
stays as (select * from {{ ref('stays') }}),
concepts as (select * from {{ ref('concepts') }}),

readings as {{ streamed() }} (
    select stay_key, concept, value, known_hour, superseded_hour, {{ recency() }} as recency
    from {{ ref('facts') }}
    where concept in ('{{ tan_biomarkers() | join("', '") }}')
),

-- Each hour has a row with no concept. A join to the hours would keep a filter on stays from reaching the readings.
standing as (
    select stay_key, concept, value, known_hour, recency, known_hour as hour from readings where superseded_hour is null
    union all
    select stay_key, null, null, null, null, hour from hours
),

-- A window cannot forget, so a value that is later corrected or retracted is listed for each hour that it stood.
withdrawn as (
    select *, {{ each_integer('known_hour', 'superseded_hour - 1') }} as hour
    from readings
    where superseded_hour is not null
),

{% for kind in ['standing', 'withdrawn'] %}
{{ kind }}_hours as (
    select
        stay_key,
        hour
        {% if kind == 'standing' %}, bool_or(concept is null) as is_in_stay{% endif %}
        {% for concept in tan_biomarkers() %}
            {% set its = "concept = '" ~ concept ~ "'" %}
            , min(case when {{ its }} and hour < known_hour + 24 then value end) as {{ concept }}_min
            , max(case when {{ its }} and hour < known_hour + 24 then value end) as {{ concept }}_max
            , max_by(value, case when {{ its }} then recency end) as {{ concept }}_newest
            , max(case when {{ its }} then recency end) as {{ concept }}_recency
        {% endfor %}
    from {{ kind }}
    group by stay_key, hour
),
{% endfor %}

extremes as (
    select
        stay_key,
        hour
        {% for concept in tan_biomarkers() %}
            {% set stands, stood = 'standing_hours.' ~ concept, 'withdrawn_hours.' ~ concept %}
            , least(min({{ stands }}_min) over last_day, {{ stood }}_min) as {{ concept }}_min
            , greatest(max({{ stands }}_max) over last_day, {{ stood }}_max) as {{ concept }}_max
            , case
                when {{ stood }}_recency > max({{ stands }}_recency) over so_far
                    then {{ stood }}_newest
                else coalesce(
                    max_by({{ stands }}_newest, {{ stands }}_recency) over so_far,
                    {{ stood }}_newest
                )
            end as {{ concept }}_last
        {% endfor %}
    from standing_hours
    left join withdrawn_hours using (stay_key, hour)
    where standing_hours.is_in_stay
    window
        last_day as (partition by stay_key order by hour rows 23 preceding),
        so_far as (partition by stay_key order by hour rows unbounded preceding)
)

select
    extremes.stay_key,
    stays.source,
    stays.encounter_id,
    stays.patient_key,
    extremes.hour,
    {% for concept in tan_biomarkers() %}
        coalesce({{ worst_of(concept ~ '_min', concept ~ '_max', concept ~ '_rule') }}, {{ concept }}_last)
            as {{ concept }},
    {% endfor %}
    stays.age,
    stays.sex = 'male' as is_male
from extremes
inner join stays on extremes.stay_key = stays.stay_key
{% for concept in tan_biomarkers() %}
    inner join concepts as {{ concept }}_rule on {{ concept }}_rule.concept = '{{ concept }}'
{% endfor %}
where extremes.hour >= stays.first_recorded_hour + 23
