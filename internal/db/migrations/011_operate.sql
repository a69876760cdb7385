-- The last finished run of each piece of periodic work.
CREATE TABLE schedules (
    name       TEXT PRIMARY KEY,
    started_at BIGINT NOT NULL,
    failure    TEXT NOT NULL
);
