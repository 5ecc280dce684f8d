-- Each distinct reading, with its concept, what its words mean, and the reason, if any, that they set it aside.
{{ config(materialized='ephemeral') }}
{% set infusions = "('" ~ (infusion_concepts() + ['fluid_input', 'crystalloid']) | join("', '") ~ "')" %}

with admissions as (select * from {{ ref('admissions') }}),
rules as (select * from {{ ref('attribute_rules') }}),

written as (
    select distinct
        source, attribute, value, unit,
        status as raw_status, route as raw_route, specimen as raw_specimen, dose as raw_dose,
        present_on_admission as raw_present_on_admission
    from {{ source('raw', 'events') }}
    {{ among('encounter_id', 'admissions') }}
),

worded as (
    select
        written.*,
        rules.concept, rules.part, rules.kind, rules.lowest, rules.highest, rules.fresh_hours, rules.names_drug,
        rules.is_blood_test, rules.assumed_unit, rules.is_rate, rules.unconfirmed_hours,
        rules.telltale_low, rules.telltale_high, rules.telltale_factor, rules.telltale_shift,
        status_words.meaning as status,
        -- A treatment's value may be a word such as Started or Off.
        case
            when value_status_words.meaning in ('given', 'running', 'restarted', 'completed', 'stopped', 'held')
                then value_status_words.meaning
        end as value_status,
        route_words.meaning as route,
        specimen_words.meaning as specimen,
        case when rules.concept = 'oxygen_device' then oxygen_device_words.meaning end as device,
        -- Under an FiO2 or a flow, None may only say that there is no number.
        coalesce(oxygen_device_words.meaning = 'room_air' and lower(trim(written.value)) != 'none', false)
            as says_room_air,
        culture_result_words.meaning as result,
        present_on_admission_words.meaning as present_on_admission
    from written
    left join rules on written.source = rules.source and lower(trim(written.attribute)) = rules.plain_attribute
    {% for kind, text in {
        'status': 'raw_status',
        'route': "coalesce(raw_route, case when rules.concept in " ~ drug_concepts() ~ " then written.unit end)",
        'specimen': "coalesce(raw_specimen, case when rules.concept = 'culture' then written.value end)",
        'oxygen_device': "case when rules.concept in ('oxygen_device', 'fio2', 'oxygen_flow') then written.value end",
        'culture_result': "case when rules.concept = 'culture' and raw_specimen is not null then written.value end",
        'present_on_admission': 'raw_present_on_admission',
    }.items() %}
        {{ join_meaning(kind, text, 'written.source') }}
    {% endfor %}
    {{ join_meaning(
        'status', "case when rules.kind = 'state' then written.value end", 'written.source', 'value_status_words'
    ) }}
)

select
    *,
    case
        when raw_status is not null and status is null then 'unknown status'
        when status = 'cancelled' then 'cancelled'
        when status in ('not_given', 'ordered') then 'not given or not done'
        -- A held spray or injection says nothing of an infusion of the same drug.
        when status = 'held' and (kind != 'state' or not contains(unit, '/')) then 'not given or not done'
        when raw_route is not null and route is null then 'unknown route'
        -- With no column for the route, it may stand in the place of a drug's unit. What holds a number is an amount.
        when concept in {{ drug_concepts() }} and route is null and raw_dose is null
            and {{ as_number('value') }} is null and regexp_extract(trim(unit), '^[^0-9]+$', 0) != ''
            then 'unknown route'
        when concept in {{ infusions }} and route not in ('intravenous', 'injected', 'unstated') then 'not intravenous'
        when (concept in {{ drug_concepts() }} or kind = 'amount')
            and status in ('pending', 'running', 'restarted', 'stopped') then 'not a new dose'
        when status = 'stopped' and kind != 'state' then 'cancelled'
        when concept = 'culture' then null
        when status = 'pending' then 'no result yet'
        when raw_specimen is not null and specimen is null then 'unknown specimen'
        when is_blood_test and specimen not like '%blood' then 'not blood'
        when concept in ('pao2', 'paco2', 'sao2', 'ph') and specimen not in ('blood', 'arterial_blood')
            then 'not an arterial specimen'
        when concept = 'oxygen_device' and value is not null and device is null then 'unknown oxygen device'
    end as refusal
from worded
