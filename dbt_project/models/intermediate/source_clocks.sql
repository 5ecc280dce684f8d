-- The latest time that each source has told us about. Rejected events and future dates do not count.
{{ config(materialized='table', meta={'moves_with_stays': true}) }}

select admissions.source, max(tallies.latest_at) as latest_at
from {{ ref('stay_tallies') }} as tallies
inner join {{ ref('admissions') }} as admissions on tallies.stay_key = admissions.stay_key
group by admissions.source
