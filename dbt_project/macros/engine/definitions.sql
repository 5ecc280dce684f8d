{#
    What definitions are written with. Each piece of evidence is a result that stands, and has a `known_at`: the end of
    the hour in which it was reported, or of the hour that it counts for if that is later.
#}

{# The rows of the `shipped` definitions and of the user's, with each one's name. #}
{% macro definitions_met(shipped) %}
    {%- set times, stays = ['onset_at', 'known_at', 'suspected_at'], ref('stays') %}
    {%- for node, relation in sepsisdb.shipped_and_own('definitions', shipped) %}
    {%- if node.config.materialized != 'ephemeral' %}
        {%- set columns = sepsisdb.column_names(node) | map('lower') | list %}
        {%- for column in ['stay_key'] + times if column not in columns %}
            {{ exceptions.raise_compiler_error('The definition ' ~ node.name ~ ' has no column ' ~ column
                ~ '. It needs stay_key, ' ~ times | join(', ') ~ '; the last may be null.') }}
        {%- endfor %}
    {%- endif %}
    select
        stay_key,
        {{ sepsisdb.as_text(node.name) }} as definition
        {%- for time in times %}, {{ time }}::timestamp as {{ time }}{% endfor %}
    from {{ relation }}
    where stay_key in (select stay_key from {{ stays }} where {{ sepsisdb.is_of_ages(sepsisdb.ages_of(node)) }})
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{#
    Each of `suspicions` with its window, from `opens_at`, `before` hours before it, to `closes_at`, `after` hours after:
    a row for each hour of the stay that the window touches. A suspicion with only a date may be at any time of that day.
#}
{% macro hours_around_suspicions(before, after, suspicions=none) -%}
    select
        stay_key, suspected_at, suspicion_known_at, opens_at, closes_at, hour,
        {{ sepsisdb.add_hours('admitted_at', 'hour') }} as starts_at, opening_hour
    from (
        {%- set opens_at = sepsisdb.add_hours('suspicions.onset_at', -before) %}
        {%- set closes_at = sepsisdb.add_hours('suspicions.latest_at', after) %}
        {%- set opening_hour = 'greatest(' ~ sepsisdb.hour_of(opens_at) ~ ', first_hour)' %}
        select
            stay_key,
            admitted_at,
            suspicions.onset_at as suspected_at,
            suspicions.known_at as suspicion_known_at,
            {{ opens_at }} as opens_at,
            {{ closes_at }} as closes_at,
            {{ opening_hour }} as opening_hour,
            {{ sepsisdb.each_integer(opening_hour, 'least(' ~ sepsisdb.hour_of(closes_at) ~ ', last_hour)') }} as hour
        from {{ suspicions or ref('suspicions') }} as suspicions
        inner join {{ ref('stays') }} using (stay_key)
    ) as window_hours
{%- endmacro %}

{#
    The hours of `windows` that can give an onset: the first, that of admission, and any in which some of `evidence` is
    new. Each other hour has only what the hour before it had, and most are such.
#}
{% macro deciding_hours(windows, evidence) -%}
    select window_hours.*
    from {{ windows }} as window_hours
    left join (select distinct stay_key, hour, is_new from {{ evidence }} where is_new) as news using (stay_key, hour)
    where hour in (opening_hour, 0) or is_new
{%- endmacro %}

{#
    Each hour in which `measurements` meet a `part` of the criteria called `name`. `met_at` is the first moment of the
    hour at which it was met: its start, if the hour before met it too.
#}
{% macro criteria_met(name, measurements) -%}
    select
        stay_key, part, hour,
        {{ sepsisdb.add_hours('admitted_at', 'hour') }} as starts_at,
        greatest(
            {{ sepsisdb.add_hours('admitted_at', 'hour') }},
            case when lag(hour) over (partition by stay_key, part order by hour) = hour - 1 then null else first_at end
        ) as met_at,
        {{ sepsisdb.evidence_known_at() }} as known_at
    from (
        select stay_key, part, hour, min(first_at) as first_at, min(first_known_hour) as known_hour
        from (
            select
                stay_key, part, first_at, first_known_hour,
                {{ sepsisdb.each_integer('scored.hour', 'end_hour') }} as hour
            from ({{ sepsisdb.with_points(sepsisdb.bands_of(name), measurements) }}) as scored
            where points > 0 and superseded_hour is null
        ) as held
        group by all
    ) as met
    inner join {{ ref('stays') }} using (stay_key)
    where hour <= last_hour
{%- endmacro %}

{#
    `spans` of evidence, each with `met_at`, `known_hour`, `first_hour` and `last_hour`, as a row for each hour. Of those
    that agree in `columns` and were reported equally late, the earliest is also known first, and only it is kept.
    It `is_new` if the hour before had none of them.
#}
{% macro evidence_by_hour(spans, columns, stays) -%}
    {%- set delayed = '(select *, greatest(known_hour - first_hour, 0) as delay from ' ~ spans ~ ') as delayed' %}
    select
        stay_key, {{ columns }}, hour, met_at, {{ sepsisdb.evidence_known_at() }} as known_at, admitted_at,
        hour is not distinct from resumed_hour as is_new
    from ({{ sepsisdb.hours_of_spans(delayed, 'stay_key, delay, ' ~ columns, carried='met_at, known_hour') }}) as held
    inner join {{ stays }} using (stay_key)
    where hour <= last_hour
{%- endmacro %}

{% macro evidence_known_at() -%}
    {{ sepsisdb.add_hours('admitted_at', 'greatest(hour, known_hour) + 1') }}
{%- endmacro %}

{#
    Each hour in which `points`, rows of a `part` and its `point`, add up to the number `needed`. `onset_at` is when the
    last that it takes was met, and `known_at` when enough were known.
#}
{% macro hours_with_enough(points, keys) -%}
    select
        {{ keys }}, hour,
        {{ sepsisdb.nth_lowest('met_at', 'needed') }} as onset_at,
        {{ sepsisdb.nth_lowest('known_at', 'needed') }} as known_at
    from (
        select {{ keys }}, hour, needed, part, point, min(met_at) as met_at, min(known_at) as known_at
        from {{ points }}
        group by all
    ) as distinct_points
    group by {{ keys }}, hour, needed
    having count(met_at) >= needed
{%- endmacro %}

{#
    The first of hours_with_enough(). It may be before admission, if there are still enough after it.
    <part>_points counts the points of each of `parts` at that onset.
#}
{% macro first_onsets(points, keys, parts=[]) -%}
    select
        {{ keys }}, onsets.onset_at, onsets.known_at
        {%- for part in parts %},
        count(distinct case when part = '{{ part }}' and met_at <= first_met_at then point end)::integer as {{ part }}_points
        {%- endfor %}
    from (
        select
            {{ keys }}, min(onset_at) as onset_at, min(case when hour >= 0 then known_at end) as known_at,
            min(hour) as first_met_hour, min_by(onset_at, hour) as first_met_at
        from ({{ sepsisdb.hours_with_enough(points, keys) }}) as met
        group by {{ keys }}
        having max(hour) >= 0
    ) as onsets
    {%- if parts %}
    inner join {{ points }} using ({{ keys }})
    where hour = first_met_hour
    group by all
    {%- endif %}
{%- endmacro %}
