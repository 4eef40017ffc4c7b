-- Why a version of a profile was saved, and by whom where that is known.
CREATE TABLE profile_notes (
    name VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    note VARCHAR NOT NULL,
    author VARCHAR NOT NULL,
    file_key VARCHAR,  -- a hash of the path of the file that it was read from or written to
    PRIMARY KEY (name, version)
);

-- Scrubbed attempts from production. `id` is a hash of what is left of one, so it is stored once.
CREATE TABLE traces (
    catalog_name VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    query VARCHAR NOT NULL,
    tools VARCHAR[] NOT NULL,
    success BOOLEAN NOT NULL,
    attempted_at TIMESTAMP,
    serial BIGINT NOT NULL
);
