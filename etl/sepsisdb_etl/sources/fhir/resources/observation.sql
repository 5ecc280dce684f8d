create or replace temp macro value_elements() as '
    "code": TEXT, "valueQuantity": QUANTITY, "valueString": TEXT, "valueInteger": TEXT, "valueBoolean": TEXT,
    "valueDateTime": TEXT, "valueCodeableConcept": TEXT, "valueRatio": TEXT, "valueRange": TEXT
';

-- The extension has had these three names.
create or replace temp macro points_in(extensions) as first_of(list_transform(
    list_filter(extensions, lambda each: regexp_matches(each ->> 'url', '(?i)(ordinalValue|itemWeight|iso21090-CO-value)$')),
    lambda each: each ->> 'valueDecimal'
));

-- The points of a scale's answer are in an extension of its coding, or of the whole concept.
create or replace temp macro answer_of(concept) as coalesce(
    points_in(json_extract(concept, '$.coding[*].extension[*]')),
    points_in(json_extract(concept, '$.extension[*]')),
    wordings_of(json_transform(concept, shape('CONCEPT')))[1]
);

create or replace temp macro value_of(it) as coalesce(
    amount_of(it.valueQuantity), it.valueString, it.valueInteger, it.valueBoolean, it.valueDateTime,
    case
        when json_valid(it.valueCodeableConcept) then answer_of(it.valueCodeableConcept)
        when json_valid(it.valueRatio) then (it.valueRatio ->> '$.numerator.value') || '/' || (it.valueRatio ->> '$.denominator.value')
        when json_valid(it.valueRange) then concat(it.valueRange ->> '$.low.value', ' to ', it.valueRange ->> '$.high.value')
    end
);

create or replace temp macro result_in(it) as {
    code: it.code, value: value_of(it), unit: unit_of(it.valueQuantity), is_free_text: it.valueString is not null
};

create or replace temp table observations as
select
    file, place, turn, reference, version, is_mimic,
    link('Patient', it.subject, owner) as subject,
    link('Encounter', it.encounter, owner) as encounter,
    it.status,
    -- A volume or a mean over a period is complete at its end.
    clock(coalesce(it.effectiveDateTime, it.effectiveInstant, it.effectivePeriod.end, it.effectivePeriod.start), is_mimic)
        as starts,
    clock(it.issued, is_mimic) as issued,
    -- A specimen that is only named stands as its name.
    coalesce(link('Specimen', it.specimen, owner), it.specimen.display) as specimen,
    coalesce(contains(it.category, 'vital-signs'), false) as is_vital_sign,
    coalesce(contains(it.category, 'laboratory'), false) as is_laboratory,
    result_in(it) as own,
    list_transform(it.component, lambda part: result_in(part)) as components,
    case
        when not coalesce(prefix(it.code, '{') and json_valid(it.code), false) then 'malformed: an Observation with no code'
        when coalesce(subject, encounter) is null then 'malformed: an Observation with no subject'
    end as fault
from (select *, json_transform(json, shape('{
    "status": TEXT, "category": TEXT, "subject": REFERENCE, "encounter": REFERENCE, "specimen": REFERENCE,
    "effectiveDateTime": TEXT, "effectiveInstant": TEXT, "effectivePeriod": PERIOD, "issued": TEXT,
    "component": [{' || value_elements() || '}], ' || value_elements() || '
}')) as it from of_type('Observation'));

insert into unread select file, place, fault, 1 from observations where fault is not null order by turn;

-- A panel, such as a blood pressure, has no value of its own.
create or replace temp view results as
select * exclude (place, own, components, fault), own as result
from observations
where fault is null and (own.value is not null or coalesce(len(components), 0) = 0)
union all
select * exclude (place, own, components, fault), unnest(components)
from observations
where fault is null and len(components) > 0;

insert into observed by name
select * exclude (result), hash(result.code) as code_key, result.value, result.unit, result.is_free_text from results;

insert or ignore into codes
select hash(code), json_transform(if(json_valid(code), code, null), shape('CONCEPT'))
from (select distinct result.code from results);
