{# For sqlfluff: what a macro stands for, where that is more than one value. #}
{% macro bedside_points(scores, clock) %}select 1{% endmacro %}
{% macro chosen_mappings(sources, added, shipped, concepts, attributes) %}select 1 from {{ attributes }}, {{ sources }}, {{ added }}, {{ shipped }}, {{ concepts }}{% endmacro %}
{% macro classify_drugs(given) %}select 1 from {{ given }}{% endmacro %}
{% macro event_details() %}x{% endmacro %}
{% macro cohort_steps(shipped) %}select 1{% endmacro %}
{% macro among(id, wanted) %}semi join {{ wanted }} using ({{ id }}){% endmacro %}
{% macro criteria(name, parts) %}{% endmacro %}
{% macro criteria_met(name, measurements) %}select 1{% endmacro %}
{% macro choice(variable, choices) %}{{ choices.values() | first if choices is mapping else choices | first }}{% endmacro %}
{% macro deciding_hours(windows, evidence) %}select 1 from {{ windows }}, {{ evidence }}{% endmacro %}
{% macro evidence_by_hour(spans, columns, stays) %}select 1 from {{ spans }}{% endmacro %}
{% macro first_onsets(points, keys, parts=none) %}select 1 from {{ points }}{% endmacro %}
{% macro held_readings(concepts, facts, stays) %}select 1 from {{ stays }}{% endmacro %}
{% macro hours_with_enough(points, keys) %}select 1 from {{ points }}{% endmacro %}
{% macro suspicion_pairs(cultures, doses) %}select 1 from {{ cultures }} cross join {{ doses }}{% endmacro %}
{% macro total_sofa_rise(within_hours=none) %}select 1{% endmacro %}
{% macro definitions_met(shipped) %}select 1{% endmacro %}
{% macro findings(scores) %}select 1{% endmacro %}
{% macro hours_around_suspicions(before, after, suspicions="x") %}select 1 from {{ suspicions }}{% endmacro %}
{% macro literal_rows(rows) %}select {{ kwargs | length }}{% endmacro %}
{% macro score(name, worst_of_hours, parts, decimals=none, flags=none) %}select 1{% endmacro %}
{% macro score_by_stay(name, measures) %}select 1 from {{ measures }}{% endmacro %}
{% macro standing_points(name, measures, hours_held) %}select 1 from {{ measures }}{% endmacro %}
{% macro with_points(bands, readings) %}select 1 from {{ readings }}{% endmacro %}
{% macro spells(concepts) %}select 1{% endmacro %}
{% macro trailing_totals(concept, hours, most_hours) %}select 1{% endmacro %}
{% macro combine_facts(facts, triggers, concepts, lookback_hours=0, per=none) %}select 1 from {{ facts }}{% endmacro %}
{% macro history_features(statistics, at_hour=none) %}select 1{% endmacro %}
{% macro scores_by_hour(scores, clock, with_parts=true) %}select 1{% endmacro %}
{% macro known_drugs() %}select 1{% endmacro %}
{% macro drug_concepts() %}('x'){% endmacro %}
{% macro text_list(texts) %}('x'){% endmacro %}
{% macro says(words, choices) %}true{% endmacro %}
{% macro repeated(column, relation) %}select 1 from {{ relation }}{% endmacro %}
{% macro vitals_bins(hours) %}select 1{% endmacro %}
{% macro vitals_summaries(readings) %}summaries as (select 1 from {{ readings }}) select 1 from summaries{% endmacro %}
{% macro for_the_ward(shown) %}select 1 from {{ shown }}{% endmacro %}
{% macro with_reasons(predictions) %}select 1 from {{ predictions }}{% endmacro %}
{% macro concepts_by_hour(cells, hours) %}select 1 from {{ cells }} cross join {{ hours }}{% endmacro %}
{% macro for_each_concept(suffix='') %}, {{ caller({'concept': 'lactate', 'slot': 1}) }} as lactate{{ suffix }}{% endmacro %}
{% macro in_slot(value, slot) %}max({{ value }}){% endmacro %}
{% macro last_known(value) %}max({{ value }}){% endmacro %}
{% macro streamed() %}{% endmacro %}
{% macro var(name) %}item{% endmacro %}
{% macro join_meaning(kind, text, source, alias=none) %}left join word_rules as {{ alias or kind ~ '_words' }} on {{ text }} = {{ source }}{% endmacro %}
{% macro without(columns) %}exclude ({{ columns }}){% endmacro %}
