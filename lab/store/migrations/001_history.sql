-- Times are UTC. JSON is kept as text, so that a store opens without any extension.

CREATE TABLE input_bodies (
    content_hash VARCHAR PRIMARY KEY,
    body VARCHAR NOT NULL
);

CREATE TABLE input_versions (
    kind VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    content_hash VARCHAR NOT NULL,
    saved_at TIMESTAMP NOT NULL,
    PRIMARY KEY (kind, name, version)
);

-- The large tables refer to a run by its rising serial, which lets DuckDB skip the other runs' rows without an index.
CREATE TABLE runs (
    serial INTEGER PRIMARY KEY,
    run_id VARCHAR NOT NULL UNIQUE,
    number INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    label VARCHAR,
    created_at TIMESTAMP NOT NULL,
    suite_name VARCHAR NOT NULL,
    suite_version INTEGER NOT NULL,
    catalog_name VARCHAR NOT NULL,
    catalog_version INTEGER NOT NULL,
    profile_name VARCHAR,
    profile_version INTEGER,
    setup VARCHAR NOT NULL,
    warnings VARCHAR[] NOT NULL,
    is_demo BOOLEAN NOT NULL,
    content_hash VARCHAR NOT NULL
);

CREATE TABLE run_metrics (
    run_serial INTEGER NOT NULL,
    key VARCHAR NOT NULL,
    value DOUBLE
);

CREATE TABLE case_results (
    run_serial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    query VARCHAR NOT NULL,
    expected_target VARCHAR NOT NULL,
    tags VARCHAR[] NOT NULL,
    top_k INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    miss_category VARCHAR,
    cause VARCHAR NOT NULL,
    expected_rank INTEGER,
    retrieved BOOLEAN NOT NULL,
    winner VARCHAR,
    selected VARCHAR,
    candidate_count INTEGER NOT NULL,
    tokens BIGINT NOT NULL,
    critical BOOLEAN NOT NULL,
    ambiguous BOOLEAN NOT NULL,
    override VARCHAR,
    complete BOOLEAN,
    plan_hit BOOLEAN,
    unsatisfied_fields INTEGER,
    executed BOOLEAN,
    evidence VARCHAR NOT NULL USING COMPRESSION zstd
);

CREATE TABLE candidates (
    run_serial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    signals VARCHAR[] NOT NULL,
    contributions DOUBLE[] NOT NULL,
    brought_by VARCHAR NOT NULL
);

CREATE TABLE baselines (
    suite_name VARCHAR PRIMARY KEY,
    run_id VARCHAR NOT NULL
);
