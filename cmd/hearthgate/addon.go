//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/urfave/cli/v3"

	"hearthgate/addon"
)

func addonCommand() *cli.Command {
	return &cli.Command{
		Name:  "addon",
		Usage: "run as a Home Assistant add-on: the manager, which runs and updates the server",
		Flags: []cli.Flag{
			textFlag("data", "/data", "`DIR` for state, builds and the database"),
			textFlag("supervisor-url", "http://supervisor", "the Supervisor's `URL`"),
			textFlag("listen", ":9584", "`ADDR` for clients"),
			textFlag("ingress-listen", ":8099", "`ADDR` for the pages"),
			textFlag("ingress-peer", "172.30.32.2", "the only `IP` that may ask for the pages"),
		},
		Action: func(ctx context.Context, command *cli.Command) (err error) {
			config := addon.Config{
				DataDir: command.String("data"), SupervisorURL: command.String("supervisor-url"), Token: os.Getenv("SUPERVISOR_TOKEN"),
				Listen: command.String("listen"), IngressListen: command.String("ingress-listen"), Output: command.Root().ErrWriter,
			}
			if config.Token == "" {
				return errors.New("SUPERVISOR_TOKEN is not set: outside Home Assistant's add-ons, use 'hearthgate serve'")
			}
			if config.IngressPeer, err = netip.ParseAddr(command.String("ingress-peer")); err != nil {
				return fmt.Errorf("--ingress-peer: %w", err)
			}
			if config.Executable, err = os.Executable(); err != nil {
				return err
			}
			return addon.Run(ctx, config)
		},
	}
}
