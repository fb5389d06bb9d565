-- +goose Up
CREATE TABLE changes (
    -- Clients hold these ids, so one that was pruned is never given out again.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    at_ms      INTEGER NOT NULL,
    journal_id INTEGER NOT NULL,
    grant_id   TEXT NOT NULL,
    client     TEXT NOT NULL,
    tool       TEXT NOT NULL,
    family     TEXT NOT NULL,
    summary    TEXT NOT NULL,
    -- A JSON list of the documents that it touches, and the registry ids of their entities.
    subjects   TEXT NOT NULL,
    -- 0 from before the first write until the last is read back.
    settled    INTEGER NOT NULL,
    undoes     INTEGER NOT NULL,
    undone_by  INTEGER NOT NULL,
    -- A JSON list of steps, each with its document before and after; gzipped, then sealed by the vault.
    steps      BLOB NOT NULL
) STRICT;

CREATE INDEX changes_by_journal ON changes (journal_id);

-- Core gives some documents a new id when they are made again.
CREATE TABLE successors (
    old_key TEXT PRIMARY KEY,
    new_key TEXT NOT NULL
) STRICT;

-- The dashboard resources that the owner lets clients edit.
CREATE TABLE card_resources (
    id TEXT PRIMARY KEY
) STRICT;
