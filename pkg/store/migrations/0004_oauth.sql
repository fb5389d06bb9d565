-- +goose Up
-- Codes, their PKCE challenges, and access and refresh tokens.
CREATE TABLE oauth_tokens (
    kind       TEXT NOT NULL,
    sha256     BLOB NOT NULL,
    grant_id   TEXT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    client_id  TEXT NOT NULL,
    resource   TEXT NOT NULL,
    -- What the token request is checked against, form-encoded.
    form       TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    used_at    INTEGER,
    PRIMARY KEY (kind, sha256)
) STRICT;

CREATE INDEX oauth_tokens_by_grant ON oauth_tokens (grant_id, kind);

-- The grants that a consent made. document is the last good copy of the client's metadata document, if it has one.
CREATE TABLE oauth_consents (
    grant_id     TEXT PRIMARY KEY REFERENCES grants (id) ON DELETE CASCADE,
    client_id    TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    document     TEXT NOT NULL
) STRICT;

CREATE TABLE secret_urls (
    grant_id TEXT PRIMARY KEY REFERENCES grants (id) ON DELETE CASCADE,
    sha256   BLOB NOT NULL UNIQUE
) STRICT;

CREATE TABLE owner_passphrase (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    -- Argon2id, in the PHC string format.
    hash TEXT NOT NULL
) STRICT;

-- Raised when the owner takes trust back, which ends the consents that are under way.
CREATE TABLE proof_epoch (n INTEGER NOT NULL) STRICT;

INSERT INTO proof_epoch VALUES (0);
