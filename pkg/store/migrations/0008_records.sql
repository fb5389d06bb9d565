-- +goose Up
-- What an engine must know after a restart, as JSON.
CREATE TABLE engine_state (key TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- What has happened, as JSON: waterings, export events and the like. A row with the same kind and time replaces another.
CREATE TABLE records (
    kind  TEXT    NOT NULL,
    at_us INTEGER NOT NULL,
    body  TEXT    NOT NULL,
    PRIMARY KEY (kind, at_us)
) STRICT, WITHOUT ROWID;
