-- Migrations only add, so that an older build still opens the file after a rollback.
-- Times are Unix seconds.

-- +goose Up
CREATE TABLE grants (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    scopes       TEXT NOT NULL,
    listing      TEXT NOT NULL,
    -- A JSON object. A build refuses a grant that holds a limit it does not know.
    limits       TEXT NOT NULL DEFAULT '{}',
    created_at   INTEGER NOT NULL,
    expires_at   INTEGER,
    last_used_at INTEGER,
    revoked_at   INTEGER
) STRICT;

CREATE TABLE static_tokens (
    sha256   BLOB PRIMARY KEY,
    grant_id TEXT NOT NULL REFERENCES grants (id) ON DELETE CASCADE
) STRICT;
