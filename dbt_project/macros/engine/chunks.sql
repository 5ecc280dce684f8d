{#
    While a per_stay model runs, a database in memory comes first on the search path. There each parent's name is a
    view of the chunk's stays.

    When few stays have changed, each of our models also leaves their new rows in the database `changed stays`, which
    lasts for one run. Its children read them from there, and so do not search the warehouse.
#}
{% macro changed_stays_database() %}"changed stays"{% endmacro %}

{# Before a run. It holds the stays that changed after `built_version`, of the tables that `relations` lists. #}
{% macro attach_changed_stays() %}
    {% if target.type == 'duckdb' %}
        {% set database = sepsisdb.changed_stays_database() %}
        {{ sepsisdb.detach_changed_stays() }}
        attach ':memory:' as {{ database }};
        create table {{ database }}.main.state as select max(version) as built_version from meta.model_states;
        create table {{ database }}.main.relations (relation varchar);
    {% endif %}
{% endmacro %}

{# After a run. #}
{% macro detach_changed_stays() %}
    {% if target.type == 'duckdb' %}detach database if exists {{ sepsisdb.changed_stays_database() }};{% endif %}
{% endmacro %}

{% macro are_few(events) %}coalesce({{ events }}, 0) <= {{ var('events_per_chunk', 10000000) }} / 10{% endmacro %}

{% macro changed_rows_of(name) %}{{ sepsisdb.changed_stays_database() }}.main.{{ adapter.quote(name) }}{% endmacro %}

{% macro keep_changed_rows(name, query) %}
    create table {{ sepsisdb.changed_rows_of(name) }} as {{ query }};
    insert into {{ sepsisdb.changed_stays_database() }}.main.relations values ({{ sepsisdb.as_text(name) }});
{% endmacro %}

{# After stay_changes. A correction can move an event to another stay, so the events that share an id come too. #}
{% macro keep_changed_events() %}
    {% if execute and target.type == 'duckdb' %}
        {% set stays %}
            {{ this }} where version > (select built_version from {{ sepsisdb.changed_stays_database() }}.main.state)
        {% endset %}
        {% set events %}
            with events as not materialized (
                select * from raw.events where load_id >= getvariable('first_load_id')
            ),
            stays as (select * from {{ stays }}),
            own as (select * from events semi join stays using (source, encounter_id))

            select * from own
            union all
            select * from events
            semi join (select source, event_id from own where event_id is not null) using (source, event_id)
            anti join stays using (source, encounter_id)
            where event_id is not null
        {% endset %}
        {% if run_query('select count(*) > 0 and ' ~ sepsisdb.are_few('sum(events)') ~ ' from ' ~ stays)[0][0] %}
            update meta.last_dbt_run set had_few_stays = true;
            set variable first_load_id = (select min(first_load_id) from {{ stays }});
            {{ sepsisdb.keep_changed_rows('raw.events', events) }}
        {% endif %}
    {% endif %}
{% endmacro %}

{#
    A join that keeps the raw events whose `id` is in `wanted`, whatever their source, so that their scan skips the rest.
    DuckDB does that only for a join on one column, and not where all ids begin alike: hence the empty one.
#}
{% macro among(id, wanted) -%}
    semi join (select {{ id }} from {{ wanted }} where {{ id }} is not null union all select '') as ids using ({{ id }})
{%- endmacro %}


{# Statements that make the views of this model's parents, and put them first on the search path. #}
{% macro create_chunk_views(chunk_database, in_chunk, has_few_stays) %}
    {% set inputs = {} %}
    {% for name, input in sepsisdb.inputs_by_stay(model).items()
        if input.database == target.database and input.resource_type != 'seed' %}
        {% do inputs.update({name: input}) %}
    {% endfor %}
    {% set names %}(''{% for name in inputs %}, '{{ name | replace("'", "''") }}'{% endfor %}){% endset %}
    {% set found %}
        select relation, query from meta.view_definitions where query is not null and relation in {{ names }}
        union all
        select relation, null from {{ sepsisdb.changed_stays_database() }}.main.relations
        where {{ has_few_stays }} and relation in {{ names }}
        order by all
    {% endset %}
    {# For each view that can be made anew, its query. For each table whose changed rows are in memory, none. #}
    {% set queries = dict(run_query(found).rows | map('list')) %}

    {% set warehouse = adapter.quote(target.database) %}
    {% set search_path = [warehouse ~ '.main'] %}
    detach database if exists {{ chunk_database }};
    attach ':memory:' as {{ chunk_database }};
    {% for schema in inputs.values() | map(attribute='schema') | unique %}
        {% do search_path.extend([chunk_database ~ '.' ~ adapter.quote(schema), warehouse ~ '.' ~ adapter.quote(schema)]) %}
        create schema {{ chunk_database }}.{{ adapter.quote(schema) }};
    {% endfor %}
    set search_path = {{ sepsisdb.as_text(search_path | unique | join(',')) }};

    {% for name, input in inputs.items() %}
        {% set view = chunk_database ~ '.' ~ adapter.quote(input.schema) ~ '.' ~ adapter.quote(input.get('alias') or input.identifier) %}
        {% if input.config.meta.get('by_stay') and queries.get(name) %}
            create view {{ view }} as {{ queries[name] }}
            ;
        {% elif name in queries and queries[name] is none %}
            create view {{ view }} as select * from {{ sepsisdb.changed_rows_of(name) }};
        {% elif sepsisdb.has_rows_per_stay(input) %}
            create view {{ view }} as select * from {{ input.relation_name }} where {{ in_chunk }};
        {% endif %}
    {% endfor %}
{% endmacro %}

{#
    What `node` reads, by name. A view that is marked `by_stay` mixes no stays, and so can be made anew from the chunk.
    It comes after its own inputs.
#}
{% macro inputs_by_stay(node) %}
    {% set inputs = {} %}
    {% for input in sepsisdb.inputs_of(node, through=['ephemeral']) if input.resource_type != 'function' %}
        {% do inputs.update(sepsisdb.inputs_by_stay(input) if input.config.meta.get('by_stay') else {}) %}
        {% do inputs.update({input.schema ~ '.' ~ (input.get('alias') or input.identifier): input}) %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}

{% macro has_rows_per_stay(node) %}
    {% set is_view_of_stays = node.config.get('materialized') == 'view' and not node.config.meta.get('moves_with_stays') %}
    {% for input in (sepsisdb.inputs_of(node) if is_view_of_stays else [node]) %}
        {% if input.config.get('materialized') == 'per_stay' or input.unique_id == 'model.sepsisdb.stay_changes' %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
