CREATE TABLE users (
    id            ROW_ID,
    name          TEXT NOT NULL UNIQUE,
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    disabled      BOOLEAN NOT NULL,
    -- A login token carries this number, so raising it ends every earlier login.
    login_epoch   BIGINT NOT NULL,
    created_at    BIGINT NOT NULL
);

CREATE TABLE grants (
    user_id BIGINT NOT NULL REFERENCES users (id),
    scope   TEXT NOT NULL,
    allowed BOOLEAN NOT NULL,
    PRIMARY KEY (user_id, scope)
);

CREATE TABLE api_keys (
    id           ROW_ID,
    name         TEXT NOT NULL,
    user_id      BIGINT NOT NULL REFERENCES users (id),
    hash         TEXT NOT NULL UNIQUE,
    scopes       TEXT NOT NULL,
    selector     TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    last_used_at BIGINT NOT NULL,
    revoked_at   BIGINT NOT NULL
);
CREATE UNIQUE INDEX api_keys_name ON api_keys (user_id, name) WHERE revoked_at = 0;

CREATE TABLE login_attempts (
    subject  TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    first_at BIGINT NOT NULL
);

CREATE TABLE mcp_sessions (
    id      TEXT PRIMARY KEY,
    user_id BIGINT NOT NULL REFERENCES users (id),
    used_at BIGINT NOT NULL,
    ended   BOOLEAN NOT NULL
);
CREATE INDEX mcp_sessions_used ON mcp_sessions (used_at);
