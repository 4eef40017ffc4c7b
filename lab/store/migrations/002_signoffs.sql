-- Rows are only ever added. `record` is the whole decision as JSON; `record_hash` is the SHA-256 of that text, which
-- names the hash of the record before it.
CREATE TABLE signoffs (
    number INTEGER PRIMARY KEY,
    run_id VARCHAR NOT NULL,
    baseline_id VARCHAR,
    decision VARCHAR NOT NULL,
    record VARCHAR NOT NULL,
    record_hash VARCHAR NOT NULL
);
