package hass

import (
	"context"
	"slices"
)

// AdminGroup is the group of Home Assistant's administrators.
const AdminGroup = "system-admin"

// User is a user of Home Assistant.
type User struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Owner     bool     `json:"is_owner"`
	Active    bool     `json:"is_active"`
	LocalOnly bool     `json:"local_only"`
	System    bool     `json:"system_generated"`
	Groups    []string `json:"group_ids"`
}

// IsAdmin is true of an active administrator who is not one of Core's own system users.
func (u User) IsAdmin() bool {
	return u.Active && !u.System && (u.Owner || slices.Contains(u.Groups, AdminGroup))
}

// Querier is a Conn or a Client.
type Querier interface {
	Query(ctx context.Context, command Command, out any) error
}

// Users lists all users. Only an administrator may.
func Users(ctx context.Context, core Querier) (users []User, err error) {
	err = core.Query(ctx, Command{"type": "config/auth/list"}, &users)
	return users, err
}
