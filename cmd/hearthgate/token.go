package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/server"
	"hearthgate/pkg/store"
)

func tokenCommand() *cli.Command {
	return &cli.Command{
		Name:  "token",
		Usage: "create, list and revoke clients' tokens, while the server runs or not",
		Commands: []*cli.Command{
			{
				Name:  "create",
				Usage: "make a token and print it; it cannot be shown again",
				Flags: []cli.Flag{
					dataFlag(),
					requiredFlag("name", "`NAME` of the client"),
					textFlag("scopes", "mcp:read,mcp:write", "`LIST` of mcp:read, mcp:write and mcp:diagnostics"),
					textFlag("tools", string(grant.Compact), "`LISTING` of tools: compact or full"),
					&cli.DurationFlag{Name: "expires-in", Usage: "`DURATION` until it expires, such as 720h", DefaultText: "never", Sources: variable("expires-in")},
					listFlag("families", "`LIST` of the tool families that it may use (default: all)"),
					listFlag("areas", "let it see only this `LIST` of areas, besides --labels and --only"),
					listFlag("labels", "let it see only what has one of this `LIST` of labels"),
					listFlag("only", "let it see only this `LIST` of entities"),
					&cli.BoolFlag{Name: "secret-url", Usage: "for a client that can send no header: print a secret path, for the LAN only, in place of a token", Sources: variable("secret-url")},
					rateLimitFlag("`N` calls a minute; 0 for no limit", "the server's"),
				},
				Action: createToken,
			},
			{Name: "list", Usage: "list the tokens that are not revoked", Flags: []cli.Flag{dataFlag()}, Action: listTokens},
			{Name: "revoke", Usage: "end a token, from its next request", ArgsUsage: "ID|NAME", Flags: []cli.Flag{dataFlag()}, Action: revokeToken},
		},
	}
}

func withTokens(ctx context.Context, command *cli.Command, use func(*auth.Tokens) error) error {
	dir, err := dataDir(command)
	if err != nil {
		return err
	}
	if command.Name != "create" && !store.Exists(dir) {
		return fmt.Errorf("%s holds no Hearthgate database: give the same --data as the server", dir)
	}
	db, err := store.Open(ctx, dir)
	if err != nil {
		return err
	}
	tokens, err := auth.NewTokens(ctx, db, slog.Default())
	if err == nil {
		err = use(tokens)
	}
	return errors.Join(err, db.Close())
}

func createToken(ctx context.Context, command *cli.Command) (err error) {
	g := grant.Grant{Name: command.String("name")}
	if g.Scopes, err = grant.ParseScopes(command.String("scopes")); err != nil {
		return err
	}
	if g.Listing, err = grant.ParseListing(command.String("tools")); err != nil {
		return err
	}
	if life := command.Duration("expires-in"); life > 0 {
		g.ExpiresAt = time.Now().Add(life)
	} else if command.IsSet("expires-in") {
		return errors.New("--expires-in must be more than zero")
	}
	if g.Limits, err = limitsFrom(command); err != nil {
		return err
	}
	return withTokens(ctx, command, func(tokens *auth.Tokens) error {
		create, prefix := tokens.Create, ""
		if command.Bool("secret-url") {
			create, prefix = tokens.CreateWithSecretURL, server.MCPPath+"/"
		}
		token, err := create(ctx, g)
		if err == nil {
			_, err = fmt.Fprintln(command.Root().Writer, prefix+token)
		}
		return err
	})
}

func listTokens(ctx context.Context, command *cli.Command) error {
	when := func(moment time.Time) string {
		if moment.IsZero() {
			return "never"
		}
		return moment.Format("2006-01-02 15:04")
	}
	return withTokens(ctx, command, func(tokens *auth.Tokens) error {
		grants, err := tokens.List(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(command.Root().Writer, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tSCOPES\tTOOLS\tCREATED\tLAST USED\tEXPIRES\tLIMITS")
		for _, g := range grants {
			expiry := when(g.ExpiresAt)
			if g.Expired(time.Now()) {
				expiry = "expired"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", g.ID, g.Name, grant.FormatScopes(g.Scopes), g.Listing, when(g.CreatedAt), when(g.LastUsed), expiry, describeLimits(g.Limits))
		}
		return table.Flush()
	})
}

func revokeToken(ctx context.Context, command *cli.Command) error {
	if command.Args().Len() != 1 {
		return errors.New("give one token's id or name, from 'hearthgate token list'")
	}
	return withTokens(ctx, command, func(tokens *auth.Tokens) error {
		g, err := tokens.Revoke(ctx, command.Args().First())
		if err == nil {
			_, err = fmt.Fprintf(command.Root().Writer, "Revoked %s (%s).\n", g.Name, g.ID)
		}
		return err
	})
}
