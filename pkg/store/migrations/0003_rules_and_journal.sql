-- +goose Up
CREATE TABLE rules (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    -- A JSON object. A build refuses every call while it holds a rule that the build does not know.
    document TEXT NOT NULL,
    forbids  INTEGER NOT NULL
) STRICT;

-- A build from before this table would ignore it after a rollback, and show what is hidden.
-- It does refuse a grant with an unknown limit, so these keep one on every grant while it matters.
-- +goose StatementBegin
CREATE TRIGGER mark_grants_for_rules AFTER UPDATE ON rules BEGIN
    UPDATE grants SET limits = iif(NEW.forbids, json_set(limits, '$.home_rules', json('true')), json_remove(limits, '$.home_rules'));
END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER mark_new_grant AFTER INSERT ON grants WHEN (SELECT forbids FROM rules) BEGIN
    UPDATE grants SET limits = json_set(limits, '$.home_rules', json('true')) WHERE id = NEW.id;
END;
-- +goose StatementEnd
INSERT INTO rules VALUES (1, '{}', 0);

CREATE TABLE journal (
    id       INTEGER PRIMARY KEY,
    at_ms    INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    grant_id TEXT NOT NULL,
    client   TEXT NOT NULL,
    tool     TEXT NOT NULL,
    targets  TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    detail   TEXT NOT NULL,
    took_us  INTEGER NOT NULL,
    times    INTEGER NOT NULL
) STRICT;

CREATE INDEX journal_by_time ON journal (at_ms);
