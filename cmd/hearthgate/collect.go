package main

import (
	"cmp"
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/diagnostics/host"
)

func collectCommand() *cli.Command {
	return &cli.Command{
		Name:  "collect",
		Usage: "note this machine's disk, memory and boots each minute, for a standalone server's diagnostics",
		Action: func(ctx context.Context, _ *cli.Command) error {
			return host.Collect(ctx, cmp.Or(os.Getenv("STATE_DIRECTORY"), host.Dir))
		},
	}
}
