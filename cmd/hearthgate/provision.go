package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/urfave/cli/v3"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/provision"
	"hearthgate/pkg/secretfile"
	"hearthgate/pkg/store"
)

const adminFileUsage = "`FILE` that holds an administrator's access token, which is used only now"

func provisionCommand() *cli.Command {
	return &cli.Command{
		Name:  "provision",
		Usage: "make Hearthgate its own user in Home Assistant, and save that user's token for serve",
		Flags: []cli.Flag{
			requiredFlag("ha-url", haURLUsage),
			requiredFlag("admin-token-file", adminFileUsage),
			requiredFlag("ha-token-file", "`FILE` to save the new token in"),
		},
		Action: provisionUser,
	}
}

func provisionUser(ctx context.Context, command *cli.Command) error {
	admin, err := coreOptions(command, "admin-token-file")
	if err != nil {
		return err
	}
	path := command.String("ha-token-file")
	have, err := secretfile.Read(path)
	if info, statErr := os.Stat(path); err != nil && statErr == nil && info.Size() > 0 {
		return fmt.Errorf("--ha-token-file would be overwritten: %w", err)
	}
	if have == admin.Token {
		return errors.New("--ha-token-file holds the administrator's token, which would be lost: name another file")
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	reused, err := provision.Ensure(ctx, admin, have, func(token string) error {
		return errors.Join(maybe.WriteFile(path, []byte(token+"\n"), 0o600), os.Chmod(path, 0o600)) // a file that was there keeps its mode
	})
	if err != nil {
		return err
	}
	outcome := "Made the local-only administrator %q, and saved its token in %s.\n"
	if reused {
		outcome = "The user %q and its token in %s still work.\n"
	}
	_, err = fmt.Fprintf(command.Root().Writer, outcome, provision.UserName, path)
	return err
}

func revokeCommand() *cli.Command {
	return &cli.Command{
		Name:  "revoke",
		Usage: "end every client's token, and remove the user that provision made",
		Flags: []cli.Flag{dataFlag(), textFlag("ha-url", "", haURLUsage), textFlag("admin-token-file", "", adminFileUsage)},
		Action: func(ctx context.Context, command *cli.Command) error {
			// The clients go first, as that works even when Home Assistant is out of reach.
			if err := revokeClients(ctx, command); err != nil {
				return err
			}
			return removeUser(ctx, command)
		},
	}
}

func revokeClients(ctx context.Context, command *cli.Command) error {
	dir, err := dataDir(command)
	if err != nil {
		return err
	}
	if !store.Exists(dir) && !command.IsSet("ha-url") && !command.IsSet("admin-token-file") {
		return fmt.Errorf("nothing was revoked, as %s holds no Hearthgate database: check --data", dir)
	}
	if !store.Exists(dir) {
		_, err := fmt.Fprintf(command.Root().Writer, "No client's token was revoked: %s holds no Hearthgate database.\n", dir)
		return err
	}
	return withTokens(ctx, command, func(tokens *auth.Tokens) error {
		count, err := tokens.RevokeAll(ctx)
		if err == nil {
			_, err = fmt.Fprintf(command.Root().Writer, "Clients' tokens revoked: %d.\n", count)
		}
		return err
	})
}

func removeUser(ctx context.Context, command *cli.Command) error {
	if !command.IsSet("ha-url") && !command.IsSet("admin-token-file") {
		_, err := fmt.Fprintln(command.Root().Writer, "To remove Hearthgate's user from Home Assistant too, add --ha-url and --admin-token-file.")
		return err
	}
	admin, err := coreOptions(command, "admin-token-file")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	count, err := provision.Remove(ctx, admin)
	if err == nil {
		_, err = fmt.Fprintf(command.Root().Writer, "Users removed from Home Assistant: %d.\n", count)
	}
	return err
}
