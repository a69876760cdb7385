-- No table here refers to devices: a change record outlives the router that was replaced.

CREATE TABLE cutovers (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL UNIQUE,
    note       TEXT NOT NULL,
    status     TEXT NOT NULL,
    plan       TEXT NOT NULL,
    sampling   TEXT NOT NULL,
    revision   BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

-- One device's part of a capture. Its rows and raw output are in state_snapshots.
CREATE TABLE cutover_batches (
    id         TEXT PRIMARY KEY,
    cutover_id TEXT NOT NULL REFERENCES cutovers (id) ON DELETE CASCADE,
    device_id  TEXT NOT NULL,
    snapshot   TEXT NOT NULL,
    phase      TEXT NOT NULL,
    status     TEXT NOT NULL,
    saved      BOOLEAN NOT NULL,
    baseline   BOOLEAN NOT NULL,
    kept       BOOLEAN NOT NULL,
    outcomes   TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL
);
CREATE INDEX cutover_batches_device ON cutover_batches (cutover_id, device_id, phase, id);

CREATE TABLE cutover_waves (
    id            TEXT PRIMARY KEY,
    cutover_id    TEXT NOT NULL REFERENCES cutovers (id) ON DELETE CASCADE,
    label         TEXT NOT NULL,
    note          TEXT NOT NULL,
    status        TEXT NOT NULL,
    expect        TEXT NOT NULL,
    waivers       TEXT NOT NULL,
    sampled       BOOLEAN NOT NULL,
    accept_status TEXT NOT NULL,
    accept_run_id TEXT NOT NULL,
    started_at    BIGINT NOT NULL,
    ended_at      BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL,
    UNIQUE (cutover_id, label)
);
CREATE INDEX cutover_waves_status ON cutover_waves (status);

CREATE TABLE cutover_runs (
    id         TEXT PRIMARY KEY,
    cutover_id TEXT NOT NULL,
    wave_id    TEXT NOT NULL REFERENCES cutover_waves (id) ON DELETE CASCADE,
    purpose    TEXT NOT NULL,
    revision   BIGINT NOT NULL,
    plan       TEXT NOT NULL,
    summary    TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX cutover_runs_wave ON cutover_runs (wave_id, id);

-- A run's judged rows, a fixed number to a compressed part, so that any page is found by arithmetic.
CREATE TABLE cutover_diffs (
    run_id  TEXT NOT NULL REFERENCES cutover_runs (id) ON DELETE CASCADE,
    sheet   TEXT NOT NULL,
    verdict TEXT NOT NULL,
    part    BIGINT NOT NULL,
    content BYTES NOT NULL,
    PRIMARY KEY (run_id, sheet, verdict, part)
);

CREATE TABLE cutover_tickets (
    id          TEXT PRIMARY KEY,
    cutover_id  TEXT NOT NULL REFERENCES cutovers (id) ON DELETE CASCADE,
    wave_id     TEXT NOT NULL,
    run_id      TEXT NOT NULL,
    device_id   TEXT NOT NULL,
    sheet       TEXT NOT NULL,
    match_key   TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    status      TEXT NOT NULL,
    resolvable  BOOLEAN NOT NULL,
    carried_to  TEXT NOT NULL,
    note        TEXT NOT NULL,
    resolved_by TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    resolved_at BIGINT NOT NULL
);
CREATE INDEX cutover_tickets_cutover ON cutover_tickets (cutover_id, id);
