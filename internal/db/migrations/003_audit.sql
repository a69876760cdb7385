CREATE TABLE audit (
    id         ROW_ID,
    at         BIGINT NOT NULL,
    user_name  TEXT NOT NULL,
    credential TEXT NOT NULL,
    client     TEXT NOT NULL,
    address    TEXT NOT NULL,
    action     TEXT NOT NULL,
    tool       TEXT NOT NULL,
    device     TEXT NOT NULL,
    arguments  TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    took_us    BIGINT NOT NULL
);
