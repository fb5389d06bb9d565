// Package provision gives a standalone Hearthgate a Home Assistant user of its own, and takes it away again.
package provision

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/hass"
)

// UserName marks the user as ours. Nothing is stored, so it is also how an earlier attempt is found.
const UserName = "Hearthgate (MCP server)"

const tokenDays = 3650

// IsOurs reports whether a user is one that Ensure made.
func IsOurs(u hass.User) bool { return u.Name == UserName && u.LocalOnly && !u.Owner && !u.System }

// ours lists the users that Ensure made, whole or not.
func ours(ctx context.Context, admin *hass.Conn) ([]hass.User, error) {
	users, err := hass.Users(ctx, admin)
	if hass.IsRefusal(err) {
		return nil, errors.New("the token given must be an administrator's")
	}
	return slices.DeleteFunc(users, func(u hass.User) bool { return !IsOurs(u) }), err
}

// Ensure leaves exactly one dedicated user. If have is its working token, nothing is
// made. Otherwise the new token is given to keep, and if that fails the user goes too.
func Ensure(ctx context.Context, admin hass.Options, have string, keep func(token string) error) (reused bool, err error) {
	conn, err := hass.NewClient(admin).Dial(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	users, err := ours(ctx, conn)
	if err != nil {
		return false, err
	}
	// A dead token counts as a failed login, so it is tried only if it might work.
	if have != "" && slices.ContainsFunc(users, func(u hass.User) bool { return u.Active }) {
		id, err := whoIs(ctx, hass.Options{Endpoint: admin.Endpoint, Token: have})
		if err != nil && !errors.Is(err, hass.ErrBadToken) {
			return false, err
		}
		if i := slices.IndexFunc(users, func(u hass.User) bool { return u.ID == id && u.IsAdmin() }); i >= 0 {
			return true, remove(ctx, conn, slices.Delete(users, i, i+1))
		}
	}
	if err := remove(ctx, conn, users); err != nil {
		return false, err
	}

	var created struct{ User hass.User }
	err = conn.Write(ctx, hass.Command{"type": "config/auth/create", "name": UserName, "group_ids": []string{hass.AdminGroup}, "local_only": true}, &created)
	if err != nil {
		return false, err
	}
	token, err := signIn(ctx, conn, admin.Endpoint, created.User.ID)
	if err == nil {
		err = keep(token)
	}
	if err != nil {
		return false, errors.Join(err, remove(ctx, conn, []hass.User{created.User}))
	}
	return false, nil
}

func whoIs(ctx context.Context, options hass.Options) (string, error) {
	conn, err := hass.NewClient(options).Dial(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return currentUser(ctx, conn)
}

func currentUser(ctx context.Context, conn *hass.Conn) (string, error) {
	var user hass.User
	err := conn.Query(ctx, hass.Command{"type": "auth/current_user"}, &user)
	return user.ID, err
}

// signIn needs a password, since only a user can make their own long-lived token. It is used once and forgotten.
func signIn(ctx context.Context, admin *hass.Conn, endpoint hass.Endpoint, user string) (string, error) {
	name, password := "hearthgate-"+strings.ToLower(rand.Text()[:8]), rand.Text()
	err := admin.Write(ctx, hass.Command{"type": "config/auth_provider/homeassistant/create", "user_id": user, "username": name, "password": password}, nil)
	if err != nil {
		return "", err
	}
	session, err := login(ctx, endpoint, name, password)
	if err != nil {
		return "", fmt.Errorf("sign in as the new user, which works only from the local network: %w", err)
	}
	conn, err := session.Dial(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var token string
	if err := conn.Write(ctx, hass.Command{"type": "auth/long_lived_access_token", "client_name": "Hearthgate", "lifespan": tokenDays}, &token); err != nil {
		return "", err
	}
	return token, session.End(ctx)
}

// Remove deletes the dedicated user, and reports how many there were.
func Remove(ctx context.Context, admin hass.Options) (int, error) {
	conn, err := hass.NewClient(admin).Dial(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	users, err := ours(ctx, conn)
	if err != nil {
		return 0, err
	}
	return len(users), remove(ctx, conn, users)
}

func remove(ctx context.Context, admin *hass.Conn, users []hass.User) error {
	self, err := currentUser(ctx, admin)
	if err != nil {
		return err
	}
	for _, user := range users {
		if user.ID == self {
			return errors.New("a user cannot remove itself: give the token of an administrator other than Hearthgate's own")
		}
		// Deactivating first closes the user's open sockets, which older Cores leave open on deletion.
		for _, command := range []hass.Command{
			{"type": "config/auth/update", "user_id": user.ID, "is_active": false},
			{"type": "config/auth/delete", "user_id": user.ID},
		} {
			if err := admin.Write(ctx, command, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
