package server

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
)

// ownersHosts is the names that the pages can allow: the add-on's option, or a table where there is no add-on.
type ownersHosts struct {
	server *Server
	db     *sql.DB

	mu     sync.Mutex // also orders changes of the settings
	stored []string
}

func openHosts(ctx context.Context, s *Server, db *sql.DB) (*ownersHosts, error) {
	h := &ownersHosts{server: s, db: db}
	if s.link != nil {
		return h, nil
	}
	rows, err := db.QueryContext(ctx, `SELECT host FROM allowed_hosts`)
	if err != nil {
		return nil, fmt.Errorf("read the allowed hosts: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var host string
		if err := rows.Scan(&host); err != nil {
			return nil, err
		}
		h.stored = append(h.stored, host)
	}
	return h, rows.Err()
}

func (h *ownersHosts) Allows(host string, asPage bool) bool {
	if asPage {
		return h.server.rules.Load().edge.AllowsPage(host, edge.Arrival{})
	}
	return h.server.rules.Load().edge.AllowsHost(host)
}

func (h *ownersHosts) List() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	hosts := h.stored
	if settings := h.server.rules.Load(); h.server.link != nil {
		// An older manager does not tell the option from the names that it has found.
		if hosts = settings.OwnersHosts; hosts == nil {
			hosts = settings.AllowedHosts
		}
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return host == "" })
}

func (h *ownersHosts) Set(ctx context.Context, host string, allowed bool) error {
	changed := func(hosts []string) []string {
		hosts = slices.DeleteFunc(append([]string{}, hosts...), func(other string) bool { return other == host || edge.HostOf(other) == host })
		if allowed {
			hosts = append(hosts, host)
		}
		return hosts
	}
	if link := h.server.link; link != nil {
		return link.Do(ctx, control.Request{Op: control.SetOptions, Options: map[string]any{"allowed_hosts": changed(h.List())}})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	statement := map[bool]string{true: `INSERT OR IGNORE INTO allowed_hosts VALUES (?)`, false: `DELETE FROM allowed_hosts WHERE host = ?`}[allowed]
	if _, err := h.db.ExecContext(context.WithoutCancel(ctx), statement, host); err != nil {
		return fmt.Errorf("store the allowed hosts: %w", err)
	}
	h.stored = changed(h.stored)
	return h.server.apply(h.server.rules.Load().Settings)
}
