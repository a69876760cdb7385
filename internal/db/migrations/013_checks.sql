-- content is all that the user knew after the run: each check's outcome on each device, and the findings.
CREATE TABLE check_runs (
    seq     ROW_ID,
    id      TEXT NOT NULL UNIQUE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    at      BIGINT NOT NULL,
    summary TEXT NOT NULL,
    content BYTES NOT NULL
);
CREATE INDEX check_runs_user ON check_runs (user_id, seq);

-- Scores outlast their runs. tenths and previous are tenths of a per cent.
CREATE TABLE check_scores (
    seq       ROW_ID,
    user_id   BIGINT NOT NULL REFERENCES users (id),
    profile   TEXT NOT NULL,
    tenths    BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    run_id    TEXT NOT NULL,
    passed    BIGINT NOT NULL,
    failed    BIGINT NOT NULL,
    unchecked BIGINT NOT NULL,
    previous  BIGINT NOT NULL,
    moves     TEXT NOT NULL
);
CREATE INDEX check_scores_user ON check_scores (user_id, profile, seq);

-- The masked configuration that drift is measured from. changed_at names its version in state_tables.
CREATE TABLE check_baselines (
    device_id   TEXT PRIMARY KEY,
    changed_at  BIGINT NOT NULL,
    approved_by TEXT NOT NULL,
    content     BYTES NOT NULL
);
