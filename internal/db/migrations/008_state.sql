-- No table here refers to devices: removing a device must not wait for its history, which Prune clears.

-- The latest attempt at each table of each device, and what the last success gave.
CREATE TABLE state_tables (
    tbl           TEXT NOT NULL,
    device_id     TEXT NOT NULL,
    attempted_at  BIGINT NOT NULL,
    failure       TEXT NOT NULL,
    failing_since BIGINT NOT NULL,
    collected_at  BIGINT NOT NULL,
    changed_at    BIGINT NOT NULL,
    row_count     BIGINT NOT NULL,
    digest        BIGINT NOT NULL,
    content       BYTES,
    outputs       BYTES,
    PRIMARY KEY (device_id, tbl)
);

-- One row for a table's first collection, for each change, and for the end of each outage.
-- A past table is the present one with the later changes undone.
CREATE TABLE state_versions (
    tbl                 TEXT NOT NULL,
    device_id           TEXT NOT NULL,
    at                  BIGINT NOT NULL,
    prior_at            BIGINT NOT NULL,
    prior_failure       TEXT NOT NULL,
    prior_failing_since BIGINT NOT NULL,
    added               BIGINT NOT NULL,
    removed             BIGINT NOT NULL,
    changed             BIGINT NOT NULL,
    old_content         BYTES,
    new_content         BYTES,
    outputs             BYTES,
    PRIMARY KEY (device_id, tbl, at)
);
CREATE INDEX state_versions_at ON state_versions (at) WHERE added + removed + changed > 0;

CREATE TABLE state_samples (
    tbl       TEXT NOT NULL,
    device_id TEXT NOT NULL,
    at        BIGINT NOT NULL,
    content   BYTES NOT NULL,
    PRIMARY KEY (device_id, tbl, at)
);

CREATE TABLE state_snapshots (
    snapshot     TEXT NOT NULL,
    tbl          TEXT NOT NULL,
    device_id    TEXT NOT NULL,
    attempted_at BIGINT NOT NULL,
    failure      TEXT NOT NULL,
    collected_at BIGINT NOT NULL,
    row_count    BIGINT NOT NULL,
    content      BYTES,
    outputs      BYTES,
    PRIMARY KEY (snapshot, device_id, tbl)
);

-- At most one row, in nanoseconds.
CREATE TABLE state_retention (
    id      BIGINT PRIMARY KEY,
    changes BIGINT NOT NULL,
    configs BIGINT NOT NULL,
    samples BIGINT NOT NULL
);

-- Shared logins for an NMS's devices. settings is sealed by the vault.
CREATE TABLE login_profiles (
    name     TEXT PRIMARY KEY,
    ranges   TEXT NOT NULL,
    vendor   TEXT NOT NULL,
    settings BYTES NOT NULL
);
