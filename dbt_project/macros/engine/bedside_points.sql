{# For scores of the present hour: its values, and the points of each part as <score>_<part>, null if unmeasured. #}
{% macro bedside_points(scores, clock) %}
    {%- set worst, newest = [], [] %}
    {%- for score in scores %}
        {%- do (worst if score.worst_of_hours else newest).extend(score.bands | map(attribute='concept')) %}
    {%- endfor %}
    select
        *
        {%- for score in scores %}
        {%- set low, high = ('_min', '_max') if score.worst_of_hours else ('_newest', '_newest') %}
        {%- for part, bands in score.bands | groupby('part') %},
        case
            when not ({{ sepsisdb.is_of_ages(score.ages) }}) then null
            {%- for band in bands %}
            {#- A flag of low values is highest where its concept is lowest. #}
            {%- set low_is_worse = ('<' in band.comparison) != (band.flag is not none and '<' in band.flag[1]) %}
            when {{ sepsisdb.meets_band(band, band.concept ~ (low if low_is_worse else high)) }} then {{ band.points }}
            {%- endfor %}
            {%- for concept in bands | map(attribute='concept') | unique %}
            when {{ concept ~ high }} is not null then 0
            {%- endfor %}
        end as {{ score.name }}_{{ part }}
        {%- endfor %}
        {%- endfor %}
    from ({{ sepsisdb.bedside_values(worst | unique | list, newest | unique | list, clock) }}) as bedside_values
    inner join (select stay_key, is_child from {{ ref('stays') }}) as stays using (stay_key)
{% endmacro %}

{#
    For each hour, <concept>_newest of the concepts in `newest`: the last value that is still fresh. For those in
    `worst`, <concept>_min and <concept>_max of the values measured in that hour, or else that newest.
#}
{% macro bedside_values(worst, newest, clock) %}
    {%- set facts, stays, is_live = ref('facts'), ref('stays'), clock == 'live' %}
    {%- set absent = sepsisdb.concept_columns() | selectattr('slot', 'none') | map(attribute='concept') | list %}
    {#- live.hourly_filled already has the newest values. #}
    {%- set read = (worst if is_live else worst + newest) | unique | reject('in', absent) | list %}
    {#- Most rows are vital signs. Pivoting them apart spares them the aggregates of the sparse concepts. #}
    {%- set vitals = read | select('in', ['heart_rate', 'resp_rate', 'sbp', 'temperature', 'spo2']) | list %}
    select
        stay_key,
        source,
        encounter_id,
        hour
        {%- for concept in worst %}{% for column in [concept ~ '_min', concept ~ '_max'] %},
        {% if concept in absent %}null::double
        {%- elif is_live %}coalesce({{ column }}, {{ concept }})
        {%- else %}{{ column }}
        {%- endif %} as {{ column }}
        {%- endfor %}{% endfor %}
        {%- for concept in newest %},
        {% if concept in absent %}null::double
        {%- elif is_live %}{{ concept }}
        {%- else %}{{ concept }}_newest
        {%- endif %} as {{ concept }}_newest
        {%- endfor %}
    from {{ ref('hourly_filled' if is_live else 'hours') }}
    {%- for concepts in [vitals, read | reject('in', vitals) | list] if concepts %}
    left join (
        select
            stay_key,
            hour
            {%- for concept in concepts %},
            {%- if concept in newest and not is_live %}
            max(case when slot = {{ loop.index }} and hour <= held_until then value end) as {{ concept }}_newest,
            {%- endif %}
            min(case when slot = {{ loop.index }} then value end) as {{ concept }}_min,
            max(case when slot = {{ loop.index }} then value end) as {{ concept }}_max
            {%- endfor %}
        from (
            {%- if is_live %}
            select stay_key, slot, value, hour
            from {{ facts }} as facts
            inner join {{ sepsisdb.numbered(concepts) }} using (concept)
            where {{ sepsisdb.stands_in_hour('facts', 'hour') }}
            {%- else %}
            select
                stay_key, slot, value, held_until,
                {{ sepsisdb.each_integer('held.hour', 'greatest(held.hour, held_until)') }} as hour
            from ({{ sepsisdb.held_readings(concepts, facts, stays) }}) as held
            {%- endif %}
        ) as cells
        group by stay_key, hour
    ) as pivoted_{{ loop.index }} using (stay_key, hour)
    {%- endfor %}
{% endmacro %}

{#
    The facts of `concepts` that stand, for the rows of `stays`. `held_until` is the last hour at whose end each is the
    newest and still fresh, and is before `hour` if a newer one follows within the hour. Sorting whole stays, and not
    each concept apart, keeps a stay's rows together, which makes grouping them by hour several times quicker.
#}
{% macro held_readings(concepts, facts, stays) -%}
    select
        stay_key, concept as measure, slot, value, occurred_at, hour, known_hour,
        least(
            case when lead(slot) over in_turn = slot then lead(hour) over in_turn - 1 end, hour + fresh_hours, last_hour
        ) as held_until
    from {{ facts }} as facts
    inner join {{ sepsisdb.numbered(concepts) }} using (concept)
    inner join (select stay_key, last_hour from {{ stays }}) as stays using (stay_key)
    where superseded_at is null
    window in_turn as (
        partition by stay_key order by slot, hour, {{ sepsisdb.recency() }}, value nulls first, fresh_hours, known_hour desc
    )
{%- endmacro %}

{# A table of `concepts`, each with a `slot` from 1. Small numbers are quicker to compare than names. #}
{% macro numbered(concepts) -%}
    (values {% for concept in concepts %}('{{ concept }}', {{ loop.index }}){{ ', ' if not loop.last }}{% endfor %})
        as slots (concept, slot)
{%- endmacro %}
