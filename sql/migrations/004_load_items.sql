-- From the large tables of the published databases, only mapped items are loaded. These two tables say what was
-- left in the files and where the files are, so that a build can read them again when a mapping changes.
create table raw.load_items (
    load_id integer not null,
    source varchar not null,
    attribute varchar not null,
    label varchar,
    unit varchar,
    unread_rows bigint not null,
    lowest double,
    highest double,
    read_as varchar
);

create table raw.load_origins (
    load_id integer not null,
    location varchar not null,
    options json not null
);
