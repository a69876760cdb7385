CREATE TABLE jobs (
    id          TEXT PRIMARY KEY,
    owner       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    status      TEXT NOT NULL,
    parts       BIGINT NOT NULL,
    failure     TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    lease_until BIGINT NOT NULL
);
CREATE INDEX jobs_owner ON jobs (owner, status);
CREATE INDEX jobs_updated ON jobs (updated_at);

CREATE TABLE job_parts (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    part   BIGINT NOT NULL,
    ok     BOOLEAN NOT NULL,
    head   TEXT NOT NULL,
    size   BIGINT NOT NULL,
    PRIMARY KEY (job_id, part)
);

CREATE TABLE job_chunks (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    part   BIGINT NOT NULL,
    chunk  BIGINT NOT NULL,
    data   BYTES NOT NULL,
    PRIMARY KEY (job_id, part, chunk)
);
