{#
    What SIRS, qSOFA, MEWS and NEWS2 are scored from on the `clinical` or the `live` clock: for each hour
    and concept the lowest and highest value measured in it, or else the newest that is still fresh.
#}
{% macro bedside_inputs(clock) %}
    {# Most rows are vital signs. Pivoting them apart spares them the aggregates of the sparse inputs. #}
    {% set groups = {
        'vitals': ['heart_rate', 'resp_rate', 'sbp', 'temperature', 'spo2'],
        'sparse': ['gcs', 'paco2', 'wbc', 'bands', 'fio2', 'oxygen_flow', 'ventilated', 'noninvasive_ventilation'],
    } %}
    {% set inputs = groups.vitals + groups.sparse %}
    {% set absent = sepsisdb.concept_columns() | selectattr('slot', 'none') | map(attribute='concept') | list %}
    with
    {%- for group, members in groups.items() %}
    {%- set members = members | reject('in', absent) | list %}
    {{ group }}_readings as (
        select
            stay_key, slot, hour, value,
            {{ sepsisdb.recency() }} as recency,
            coalesce(hour + fresh_hours, 2147483647) as last_fresh_hour
        from {{ ref('facts') }} as facts
        {# Small numbers are quicker to compare than names. -#}
        inner join (
            values ('', 0){% for concept in members %}, ('{{ concept }}', {{ loop.index }}){% endfor %}
        ) as slots (concept, slot) using (concept)
        where {{ sepsisdb.stands_in_hour('facts', 'hour') if clock == 'live' else 'superseded_at is null' }}
    ),

    {{ group }} as (
        select
            stay_key,
            hour
            {%- for concept in members %},
            min(case when slot = {{ loop.index }} then value end) as {{ concept }}_min,
            max(case when slot = {{ loop.index }} then value end) as {{ concept }}_max
            {%- endfor %}
        {%- if clock == 'live' %}
        from {{ group }}_readings
        {%- else %}
        from (
            select stay_key, slot, value, {{ sepsisdb.each_integer('spans.hour', 'greatest(spans.hour, held_until)') }} as hour
            from ({{ sepsisdb.carried_forward(group ~ '_readings') }}) as spans
        ) as cells
        {%- endif %}
        group by stay_key, hour
    ){{ ',' if not loop.last }}
    {% endfor %}
    select
        stay_key,
        source,
        encounter_id,
        hour
        {%- for concept in inputs %}{% for column in [concept ~ '_min', concept ~ '_max'] %},
        {% if concept in absent %}null::double
        {%- elif clock == 'live' %}coalesce({{ column }}, {{ concept }})
        {%- else %}{{ column }}
        {%- endif %} as {{ column }}
        {%- endfor %}{% endfor %}
    from {{ ref('hourly_filled' if clock == 'live' else 'hours') }}
    left join vitals using (stay_key, hour)
    left join sparse using (stay_key, hour)
{% endmacro %}

{# The inputs, and beside them the points of every part of `bands`. #}
{% macro bedside_points(bands, clock) %}
    with inputs as (
        select
            *,
            (gcs_max < {{ var('qsofa_gcs_below') }})::integer as altered_mentation_min,
            (gcs_min < {{ var('qsofa_gcs_below') }})::integer as altered_mentation_max
        from ({{ sepsisdb.bedside_inputs(clock) }}) as extremes
    )

    select *, {{ sepsisdb.part_points(bands) }} from inputs
{% endmacro %}

{% macro bedside_scores() %}
    {{ return(['sirs', 'qsofa', 'mews', 'news2']) }}
{% endmacro %}
