-- The last finished run of each piece of periodic work.
CREATE TABLE schedules (
    name       TEXT PRIMARY KEY,
    started_at BIGINT NOT NULL,
    failure    TEXT NOT NULL
);

-- Which process may have a session with each device, and which is next in line.
CREATE TABLE claims (
    name    TEXT PRIMARY KEY,
    holder  TEXT NOT NULL,
    waiting TEXT NOT NULL
);
CREATE INDEX claims_holder ON claims (holder, waiting);
