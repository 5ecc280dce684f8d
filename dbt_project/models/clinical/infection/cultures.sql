{{ config(schema='intermediate') }}
-- Each culture taken. A screen looks for carriage, or for antibodies, in a patient who need not be ill, and so is no
-- sign of suspected infection. It is told by its specimen, or by the name of the test, since a screen of stool or
-- throat has the specimen of a diagnostic culture. `specimen` is null for an unknown word.
{% set serology = 'serolog[a-z]*|antibod[a-z]*|ig[agm]|immunology|rpr|monospot|blood (cmv ab|ebv|lyme|toxo)' %}
{% set organisms = 'mrsa|mssa|vre|cre|cpe|cpo|cro|crab|esbl|mdro|mrgn|'
    ~ 'auris|aureus|gbs|group b strep[a-z]*|carbapenem[a-z]*|resistant' %}
{% set surveillance = 'surveillance|coloni[sz]ation|carriage|carrier|infection control|'
    ~ '(admission|weekly) (screen[a-z]*|swabs?)' %}
{% set carriage_sites = 'swabs?|nasal|nose|(peri)?rectal|perianal|groin|axilla' %}
{% set infected_sites = 'wound|abscess|pus|tissue|ulcer' %}

with taken as (
    select
        stay_key, specimen, occurred_at, date_only, known_at,
        {{ as_words("coalesce(qualifier, '')") }} as test_words,
        test_words || {{ as_words('text_value') }} as words
    from {{ ref('facts') }}
    where concept = 'culture' and superseded_at is null
),

judged as (
    select
        *,
        case
            when {{ says('words', serology ~ '|tip|antigen|viral|virus|cmv|ebv') }} then false
            when specimen is not null then specimen like '%blood'
            when {{ says('words', 'fluid|cord|product') }} then false
            else {{ says('words', 'blood|bcx|ha?emocultures?|blutkultur|bloedkweek') }}
        end as is_blood,
        case
            when is_blood then false
            when {{ says('words', surveillance) }} then true
            -- Antibodies also serve to stain or to type the organism itself.
            when {{ says('words', serology) }} and not {{ says('words', '[a-z]*fluorescen[a-z]*|typing') }} then true
            when {{ says('words', organisms) }} and {{ says('words', 'screen[a-z]*') }} then true
            when {{ says('words', infected_sites) }} then false
            when specimen = 'screen' or {{ says('test_words', organisms) }} then true
            when specimen is not null then false
            when {{ says('words', organisms) }} and {{ says('words', carriage_sites) }} then true
            else {{ says('words', 'screen[a-z]*|nares?|(' ~ organisms ~ ') (swab|culture|pcr)') }}
        end as is_screen
    from taken
)

select stay_key, specimen, is_blood, is_screen, occurred_at as taken_at, date_only, min(known_at) as known_at
from judged
group by all
