-- Console sessions, and the one-time links that begin them.
CREATE TABLE sign_ins (
    hash        TEXT PRIMARY KEY,
    user_id     BIGINT NOT NULL REFERENCES users (id),
    login_epoch BIGINT NOT NULL,
    is_link     BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);

-- The accounts that a company's identity provider vouches for.
CREATE TABLE provider_users (
    subject TEXT PRIMARY KEY,
    user_id BIGINT NOT NULL UNIQUE REFERENCES users (id)
);

CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    approved_at   BIGINT NOT NULL
);

CREATE TABLE oauth_grants (
    id           TEXT PRIMARY KEY,
    client_id    TEXT NOT NULL REFERENCES oauth_clients (id),
    user_id      BIGINT NOT NULL REFERENCES users (id),
    login_epoch  BIGINT NOT NULL,
    resource     TEXT NOT NULL,
    scopes       TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    challenge    TEXT NOT NULL,
    -- Only this generation's secret is good: 0 is the authorization code, and each later one a refresh token.
    generation   BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    renewed_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
);
