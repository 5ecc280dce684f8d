{# For sqlfluff: what a macro stands for, where that is more than one value. #}
{% macro bedside_points(bands, clock) %}select 1{% endmacro %}
{% macro carried_forward(readings) %}select 1 from {{ readings }}{% endmacro %}
{% macro classify_antibiotics(given) %}select 1 from {{ given }}{% endmacro %}
{% macro cohort_steps(relations) %}select 1{% endmacro %}
{% macro combine_facts(facts, triggers, concepts, lookback_hours=0) %}select 1 from {{ facts }}{% endmacro %}
{% macro history_features(statistics, at_hour=none) %}select 1{% endmacro %}
{% macro hourly_scores(clock) %}select 1{% endmacro %}
{% macro known_antibiotics() %}select 1{% endmacro %}
{% macro repeated(column, relation) %}select 1 from {{ relation }}{% endmacro %}
{% macro vitals_bins(hours) %}select 1{% endmacro %}
{% macro vitals_summaries(readings) %}summaries as (select 1 from {{ readings }}) select 1 from summaries{% endmacro %}
{% macro with_reasons(predictions) %}select 1 from {{ predictions }}{% endmacro %}
{% macro concepts_by_hour(cells, hours) %}select 1 from {{ cells }} cross join {{ hours }}{% endmacro %}
{% macro for_each_concept(suffix='') %}, {{ caller({'concept': 'lactate', 'slot': 1}) }} as lactate{{ suffix }}{% endmacro %}
{% macro in_slot(value, slot) %}max({{ value }}){% endmacro %}
{% macro last_known(value) %}max({{ value }}){% endmacro %}
{% macro streamed() %}{% endmacro %}
{% macro var(name) %}{{ {'intubated_gcs': 'verbal_normal', 'respiratory_support': 'invasive'}.get(name, 'item') }}{% endmacro %}
