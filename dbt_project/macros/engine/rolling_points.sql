{# What `scores` are scored from. Monitors give many readings an hour; those with the same points are one finding. #}
{% macro findings(scores) %}
    {%- set measurements, stays = ref('measurements'), ref('stays') %}
    {%- for score in scores %}
    select
        stay_key,
        '{{ score.name }}' as score,
        part,
        measure,
        points,
        min(value) as lowest,
        max(value) as highest,
        min(first_at) as first_at,
        max(last_at) as last_at,
        hour,
        end_hour + {{ score.worst_of_hours - 1 }} as last_counted_hour,
        known_hour,
        superseded_hour,
        min(first_known_hour) as first_known_hour
    from ({{ sepsisdb.with_points(score.bands, measurements) }}) as scored
    where stay_key in (select stay_key from {{ stays }} where {{ sepsisdb.is_of_ages(score.ages) }})
    group by stay_key, part, measure, points, hour, end_hour, known_hour, superseded_hour
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{# For each hour, the most points of each part's findings. Only the hours that a finding counts for differ by clock. #}
{% macro rolling_points(score, findings, clock) %}
    with spans as (
        select
            stay_key,
            part,
            points,
            {%- if clock == 'live' %}
            known_hour as first_hour,
            least(last_counted_hour, superseded_hour - 1) as last_hour
            {%- else %}
            hour as first_hour,
            last_counted_hour as last_hour
            {%- endif %}
        from {{ findings }}
        where score = '{{ score.name }}' {{ 'and superseded_hour is null' if clock == 'clinical' }}
    )

    select
        stay_key,
        hour
        {%- for part in score.parts %},
        max(case when part = '{{ part }}' then points end) as {{ score.name }}_{{ part }}
        {%- endfor %}
    from ({{ sepsisdb.hours_of_spans('spans', 'stay_key, part, points') }}) as scored_hours
    group by stay_key, hour
{% endmacro %}

{#
    Each `hour` from `first_hour` to `last_hour`, once for all the rows of `spans` that agree in `columns`, with the
    `carried` columns of the earliest that covers it. `resumed_hour` is that one's first, if it follows a gap.
#}
{% macro hours_of_spans(spans, columns, carried=none) -%}
    {%- set carried = ', ' ~ carried if carried else '' %}
    select
        {{ columns }}{{ carried }},
        case when covered_until is null or first_hour > covered_until + 1 then first_hour end as resumed_hour,
        {{ sepsisdb.each_integer('greatest(first_hour, covered_until + 1)', 'last_hour') }} as hour
    from (
        select
            *,
            max(last_hour) over (
                partition by {{ columns }} order by first_hour{{ carried }}
                rows between unbounded preceding and 1 preceding
            ) as covered_until
        from {{ spans }}
        where first_hour <= last_hour
    ) as uncovered
{%- endmacro %}
