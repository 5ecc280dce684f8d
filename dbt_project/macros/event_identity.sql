{# Equal for the versions of an event and for the copies of a row, and seldom for any others. #}
{% macro event_identity() -%}
    case
        when event_id is null then {{ sepsisdb.quick_hash('source, encounter_id, occurred_at, attribute, value') }}
        else {{ sepsisdb.quick_hash('source, event_id') }}
    end
{%- endmacro %}

{# What a row of stg_events says. Rows without an id that agree in all of it are copies. #}
{% macro event_content() -%}
    occurred_at, available_at, attribute, value, unit, retracted, date_only, problem, plain_attribute, plain_unit
{%- endmacro %}
