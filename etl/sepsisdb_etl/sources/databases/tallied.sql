select tallies.* replace (coalesce(tallies.label, labels.label) as label), items.read_as
from tallies
left join labels on tallies.attribute = labels.attribute
left join items on lower(tallies.attribute) = items.item
where tallies.attribute <> ''
