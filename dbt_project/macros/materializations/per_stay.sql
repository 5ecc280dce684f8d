{#
    A table that is rebuilt only for the stays that changed.

    The model is a plain select with a `stay_key` column, in which a stay's rows depend only on that stay's
    rows in its parents. Each parent is swapped for a view of the stays to build, so the model needs no
    incremental logic of its own, and a large build can go through in chunks of bounded memory.

    intermediate.model_states keeps, per model, a fingerprint of all else that it depends on (its SQL, its
    ancestors' SQL, and the content of seeds and other small tables) and the stay version that it has
    reached. A new fingerprint rebuilds the whole table.
#}
{% materialization per_stay, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% set changes = sepsisdb.sepsisdb_relation('stay_changes') %}
    {% set states = changes.incorporate(path={'identifier': 'model_states'}) %}
    {% set lineage = sepsisdb.stay_lineage(model) %}

    {{ run_hooks(pre_hooks) }}
    {% set plan = sepsisdb.plan_stay_build(lineage, changes, states) %}
    {% set whole = existing is none or should_full_refresh() or not plan.can_keep_rows %}

    {% set scoped = namespace(sql=sql) %}
    {% for name, parent in lineage.by_stay.items() %}
        {% set scoped.sql = scoped.sql | replace(parent, 'temp.main.' ~ adapter.quote(name)) %}
    {% endfor %}
    {# DuckDB would otherwise copy a whole input that a model names first and uses twice. #}
    {% set scoped.sql = modules.re.sub('as (\\(\\s*select \\* from [\\w".]+\\s*\\))', 'as not materialized \\1', scoped.sql) %}

    {% set changed = 'stay_key in (select stay_key from ' ~ changes ~ ' where version > ' ~ plan.reached ~ ')' %}
    {% set events = plan.all_events if whole else plan.changed_events %}
    {% set chunk_size = var('events_per_chunk', 10000000) * model.config.meta.get('chunk_scale', 1) %}
    {% set chunks = ((events / chunk_size) | round(0, 'ceil') | int) or 1 %}

    {% if existing is not none and not existing.is_table %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% call statement('main') %}
        {% if not whole and plan.changed_stays %}
            delete from {{ relation }} where {{ changed }};
        {% endif %}
        {% for chunk in range(chunks if whole or plan.changed_stays else 0) %}
            {% for name, parent in lineage.by_stay.items() if parent in sql %}
                create or replace temp view {{ adapter.quote(name) }} as
                select * from {{ parent }}
                where {{ 'true' if whole else changed }}
                {%- if chunks > 1 %}
                    and stay_key >= {{ 2 ** 60 * chunk // chunks }} and stay_key < {{ 2 ** 60 * (chunk + 1) // chunks }}
                {%- endif %};
            {% endfor %}
            {{ 'create or replace table ' ~ relation ~ ' as' if whole and loop.first else 'insert into ' ~ relation }} (
                {{ scoped.sql }}
            );
        {% endfor %}
        delete from {{ states }} where model = '{{ model.name }}';
        insert into {{ states }} values ('{{ model.name }}', '{{ plan.fingerprint }}', {{ plan.reaches }});
    {% endcall %}

    {% if whole %}
        {% do sepsisdb.enforce_contract(relation) %}
        {% do sepsisdb.describe_relation(relation, model) %}
    {% endif %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# Spark spreads the work itself, and rebuilds the table. #}
{% materialization per_stay, adapter='spark' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% if existing is not none %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% call statement('main') %}
        create table {{ relation }} {{ comment_clause() }} as {{ sql }}
    {% endcall %}
    {% do sepsisdb.enforce_contract(relation) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% macro sepsisdb_relation(name) %}
    {% set node = graph.nodes['model.sepsisdb.' ~ name] %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias)) }}
{% endmacro %}
