{#
    Points for first_onsets(), where the total SOFA must rise by sepsis_sofa_points above its lowest so far in the window
    of a suspicion, or `within_hours` before. A result stands until its test is repeated, so that a gap is no fall.
#}
{% macro total_sofa_rise(within_hours=none) %}
    with windows as ({{ sepsisdb.hours_around_suspicions(
        var('sepsis_hours_before') + (within_hours or 0), var('sepsis_hours_after')
    ) }}),

    points as {{ sepsisdb.streamed() }} (
        select * from {{ ref('sofa_points') }} where basis in ('result', 'older_result')
    ),

    totals as (
        select stay_key, hour, count(*) as total, count(*) filter (where is_in_sofa) as sofa
        from (select stay_key, hour, part, point, bool_or(basis = 'result') as is_in_sofa from points group by all) as held
        group by all
    ),

    baselines as (
        select
            *,
            min(coalesce(total, 0)) over (
                partition by stay_key, suspected_at order by hour
                rows between {{ within_hours or 'unbounded' }} preceding and current row
            ) + {{ var('sepsis_sofa_points') }} as needed,
            lag(coalesce(total, 0)) over (partition by stay_key, suspected_at order by hour) as total_before
        from windows
        left join totals using (stay_key, hour)
    )

    select
        stay_key, suspected_at, hour, part, point, met_at, needed,
        greatest(suspicion_known_at, known_at, since_known_at) as known_at
    from ({{ sepsisdb.deciding_hours('baselines', 'points') }}) as hours
    inner join points using (stay_key, hour)
    where total >= needed and sofa >= {{ var('sepsis_sofa_points') }} and met_at <= closes_at
        {%- if within_hours %}
        and total > total_before and starts_at >= {{ sepsisdb.add_hours('opens_at', within_hours - 1) }}
        {%- endif %}
{% endmacro %}
