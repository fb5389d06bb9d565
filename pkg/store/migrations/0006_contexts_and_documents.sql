-- +goose Up
-- Core's context ids for a write, between spaces. By them a change of state is traced to its client.
ALTER TABLE journal ADD COLUMN contexts TEXT NOT NULL DEFAULT '';

-- What Hearthgate keeps for the home, and edits and undoes like Core's own configs.
CREATE TABLE documents (
    kind TEXT NOT NULL,
    key  TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) STRICT;
