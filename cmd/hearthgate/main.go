// Hearthgate lets an AI client read and run a Home Assistant home over MCP.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/buildinfo"
)

// errReported ends the command with status 1 and no further message.
var errReported = errors.New("already reported")

func main() { os.Exit(run()) }

func run() int {
	runtime.MemProfileRate = 0 // a dependency links the profiler in, whose tables take a megabyte
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := root().Run(ctx, os.Args)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "hearthgate:", err)
	}
	return 1
}

func root() *cli.Command {
	command := &cli.Command{
		Name:           "hearthgate",
		Usage:          "let an AI client read and run a Home Assistant home, over MCP",
		Commands:       []*cli.Command{demoCommand(), serveCommand(), addonCommand(), tokenCommand(), callCommand(), doctorCommand(), provisionCommand(), revokeCommand(), collectCommand(), versionCommand()},
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // run decides the status
	}
	tidyUsage(command)
	return command
}

// tidyUsage makes a mistake one line on standard error, instead of a page of help on standard output.
func tidyUsage(command *cli.Command) {
	command.OnUsageError = func(_ context.Context, command *cli.Command, err error, _ bool) error {
		return fmt.Errorf("%w (see '%s --help')", err, command.FullName())
	}
	act := command.Action
	command.Action = func(ctx context.Context, command *cli.Command) error {
		switch {
		case command.ArgsUsage == "" && command.Args().Present():
			return fmt.Errorf("unexpected %q (see '%s --help')", command.Args().First(), command.FullName())
		case act == nil:
			return cli.ShowSubcommandHelp(command)
		}
		return act(ctx, command)
	}
	for _, child := range command.Commands {
		tidyUsage(child)
	}
}

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:  "version",
		Usage: "print the version and the commit",
		Action: func(_ context.Context, command *cli.Command) error {
			_, err := fmt.Fprintf(command.Writer, "hearthgate %s (commit %s, %s, %s/%s)\n",
				buildinfo.Version, buildinfo.Commit(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
