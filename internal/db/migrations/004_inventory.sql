CREATE TABLE devices (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE,
    host          TEXT NOT NULL,
    port          BIGINT NOT NULL,
    platform      TEXT NOT NULL,
    protocol      TEXT NOT NULL,
    username      TEXT NOT NULL,
    jump_host     TEXT NOT NULL,
    jump_port     BIGINT NOT NULL,
    jump_username TEXT NOT NULL,
    secrets       BYTES NOT NULL,
    encoding      TEXT NOT NULL,
    legacy_ssh    BOOLEAN NOT NULL,
    area          TEXT NOT NULL,
    role          TEXT NOT NULL,
    tags          TEXT NOT NULL,
    remark        TEXT NOT NULL,
    profile       TEXT NOT NULL DEFAULT '',
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL
);

-- Apart from devices, because it changes with every outage and must not drop their cache.
CREATE TABLE contacts (
    device_id TEXT PRIMARY KEY REFERENCES devices (id) ON DELETE CASCADE,
    at        BIGINT NOT NULL,
    failure   TEXT NOT NULL
);

CREATE TABLE host_keys (
    route               TEXT PRIMARY KEY,
    key_type            TEXT NOT NULL,
    fingerprint         TEXT NOT NULL,
    offered_key_type    TEXT NOT NULL,
    offered_fingerprint TEXT NOT NULL
);
