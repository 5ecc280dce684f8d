{#
    Each value of `concepts` but 0, from its own time until the concept's next row, until it goes stale, or until the
    stay ends. It has a new version whenever news of the next row changes when it stopped.
#}
{% macro spells(concepts) %}
    with numbered as (
        select
            *,
            row_number() over (
                partition by stay_key, concept
                order by
                    occurred_at, {{ sepsisdb.comparable_rate('value') }}, known_at, superseded_at nulls last,
                    fresh_hours nulls last
            )::integer as place,
            {{ sepsisdb.comparable_rate('value') }} > 0 as runs
        from ({{ sepsisdb.versions_within_stay(concepts) }}) as versions
    ),

    reaches as (
        select
            *,
            greatest(place, max(place) over (
                partition by stay_key, concept order by known_hour range between unbounded preceding and 1 preceding
            )) as reach
        from numbered
    ),

    -- Which later rows can ever be a row's next one. These bounds keep the search short, however late the rows are.
    rates as (
        select
            *,
            least(
                count(*) over (partition by stay_key, concept),
                -- A row that stands hides all behind it, but for those that were known before it.
                min(case when superseded_hour is null then reach end) over (
                    partition by stay_key, concept order by place desc rows between unbounded preceding and 1 preceding
                ),
                -- A row that is known whenever this one is hides all behind it.
                lead(place) over (partition by stay_key, concept, known_hour, superseded_hour order by place),
                {%- for rows in [1, 8, 64, 512] %}
                case
                    when min(case when superseded_hour is null then known_hour end) over (
                        partition by stay_key, concept order by place rows between 1 following and {{ rows }} following
                    ) <= known_hour then place + {{ rows }}
                end{{ ',' if not loop.last }}
                {%- endfor %}
            ) as last_place
        from reaches
    ),

    searched as (
        select
            stay_key, concept, place as own_place, known_hour as own_known_hour,
            {{ sepsisdb.each_integer('rates.place + 1', 'last_place') }} as place
        from rates
        where runs
    ),

    candidates as (
        select
            stay_key, concept, own_place, superseded_hour, occurred_at, withdrawn_hour,
            greatest(known_hour, own_known_hour) as news_hour,
            min(case when superseded_hour is null then known_hour end) over (
                partition by stay_key, concept, own_place order by place
                rows between unbounded preceding and 1 preceding
            ) as hidden_hour
        from searched
        inner join rates using (stay_key, concept, place)
    ),

    later_rows as (
        select
            stay_key, concept, own_place as place, news_hour as known_hour, superseded_hour,
            min(occurred_at) as occurred_at,
            max(withdrawn_hour) as withdrawn_hour
        from candidates
        where news_hour < hidden_hour or hidden_hour is null
        group by all
    ),

    news as (
        select stay_key, concept, place, known_hour as hour from rates where runs
        union
        select stay_key, concept, place, known_hour as hour from later_rows
        union
        select stay_key, concept, place, superseded_hour as hour from later_rows where superseded_hour is not null
    ),

    next_rows as (
        select
            stay_key,
            concept,
            place,
            news.hour,
            min(case when {{ sepsisdb.stands_in_hour('later_rows', 'news.hour') }} then occurred_at end) as occurred_at,
            min(case when superseded_hour <= news.hour then occurred_at end) as withdrawn_stop_at,
            max(case when superseded_hour <= news.hour then withdrawn_hour end) as withdrawn_hour
        from news
        left join later_rows using (stay_key, concept, place)
        group by all
    ),

    versions as (
        select
            stay_key,
            concept,
            rates.value,
            rates.occurred_at as started_at,
            least(
                next_rows.occurred_at,
                {{ sepsisdb.add_hours('admitted_at', 'least(rates.hour + fresh_hours, last_hour) + 1') }}
            ) as stopped_at,
            rates.hour,
            next_rows.hour as known_hour,
            coalesce(
                lead(next_rows.hour) over (partition by stay_key, concept, place order by next_rows.hour),
                rates.superseded_hour
            ) as superseded_hour,
            rates.known_at as reported_at,
            rates.reported_hour,
            next_rows.withdrawn_stop_at,
            next_rows.withdrawn_hour,
            admitted_at
        from rates
        inner join next_rows using (stay_key, concept, place)
        where {{ sepsisdb.stands_in_hour('rates', 'next_rows.hour') }}
    )

    select
        stay_key,
        concept,
        value,
        started_at,
        stopped_at,
        hour,
        ceil({{ sepsisdb.seconds_between('admitted_at', 'stopped_at') }} / 3600)::integer - 1 as end_hour,
        known_hour,
        superseded_hour,
        -- A spell that runs past a stop was not known to until that stop was withdrawn.
        greatest(reported_hour, case when withdrawn_stop_at < stopped_at then withdrawn_hour end) as first_known_hour,
        greatest(
            reported_at,
            case when withdrawn_stop_at < stopped_at then {{ sepsisdb.add_hours('admitted_at', 'withdrawn_hour + 1') }} end
        ) as known_at
    from versions
    where stopped_at > started_at
{% endmacro %}
