package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/server"
	"hearthgate/pkg/settings"
	"hearthgate/pkg/simhome"
)

const maxDemoEntities = 100_000

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "serve a simulated home, and print what to paste into a client",
		Flags: append([]cli.Flag{
			textFlag("data", "", "`DIR` that keeps tokens between runs (default: a temporary one)"),
			&cli.IntFlag{Name: "entities", Usage: "grow the home to `N` entities", Sources: variable("entities"), HideDefault: true},
		}, listenerFlags()...),
		Action: demo,
	}
}

func demo(ctx context.Context, command *cli.Command) error {
	size := command.Int("entities")
	if size < 0 || size > maxDemoEntities {
		return fmt.Errorf("--entities must be from 0 to %d", maxDemoEntities)
	}
	log, err := newLogger(command)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "hearthgate-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	home, err := simhome.New(size).Listen(ctx)
	if err != nil {
		return err
	}
	defer home.Close()
	endpoint, err := hass.ParseEndpoint(home.URL)
	if err != nil {
		return err
	}

	options := server.Options{
		Core:    hass.Options{Endpoint: endpoint, Token: home.Token},
		DataDir: cmp.Or(command.String("data"), filepath.Join(scratch, "data")),
		Log:     log,
	}
	return runServer(ctx, command, options, func(s *server.Server, address, page string) error {
		token, err := s.Tokens.Create(ctx, grant.Grant{Name: "demo", Scopes: []grant.Scope{grant.Read, grant.Write}, Listing: grant.Compact})
		if err != nil {
			return err
		}
		tokenFile := filepath.Join(scratch, "token")
		if err := os.WriteFile(tokenFile, []byte(token+"\n"), 0o600); err != nil {
			return err
		}
		_, err = io.WriteString(command.Writer, welcome(home.Size(), address, page, token, tokenFile, options.DataDir))
		return err
	})
}

func welcome(entities int, address, page, token, tokenFile, dataDir string) string {
	self := shellWord(os.Args[0])
	if strings.Contains(self, "go-build") {
		self = "go run ./cmd/hearthgate"
	}
	return fmt.Sprintf(`Hearthgate is serving a simulated home of %d entities. Ctrl-C stops it.

  URL:    %s
  Token:  %s
  Page:   %[8]s (settings for other clients; the link works once)
  Data:   %[4]s

Make a first call from another terminal:

  %[5]s call control_light '{"entity_id":"Reading light","brightness_pct":40}' --url %[2]s --token-file %[6]s

Or connect Claude Code:

  %[7]s

`, entities, address, token, dataDir, self, shellWord(tokenFile), settings.Snippets(address, token)[0].Text, page)
}
