-- The files still hold any patient who was erased, and an item's lowest or highest value may be theirs.
with ranges as (select not exists (from raw.tombstones) as are_kept)

select
    tallies.attribute, coalesce(tallies.label, labels.label) as label, unit, unread_rows, readings.read_as,
    if(are_kept and unread_rows > 0, lowest, null) as lowest,
    if(are_kept and unread_rows > 0, highest, null) as highest
from tallies
cross join ranges
left join labels on tallies.attribute = labels.attribute
left join readings on lower(tallies.attribute) = readings.item
where tallies.attribute <> ''
