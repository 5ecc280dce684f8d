-- Which patients on the ward have the highest risk of sepsis now, by study?
select study, source, encounter_id, unit, hour, probability, alert
from reports.current_risk
where target = 'sepsis' and is_open and withheld is null
qualify row_number() over (partition by study order by probability desc) <= 20
order by study asc, probability desc
