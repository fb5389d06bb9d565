-- +goose Up
-- The names that the owner has allowed on the page of a server that runs alone. The add-on has an option for them.
CREATE TABLE allowed_hosts (host TEXT PRIMARY KEY) STRICT;
