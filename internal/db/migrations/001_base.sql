CREATE TABLE revisions (
    topic    TEXT PRIMARY KEY,
    revision BIGINT NOT NULL
);

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
