-- +goose Up
CREATE TABLE browser_proofs (
    sha256     BLOB PRIMARY KEY,
    user_id    TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
