package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/secretfile"
)

func callCommand() *cli.Command {
	return &cli.Command{
		Name:      "call",
		Usage:     "call one tool and print its result; the status is 1 if it failed",
		ArgsUsage: `TOOL ['{"json":"arguments"}']`,
		Flags: []cli.Flag{
			textFlag("url", "http://"+defaultListen+"/mcp", "the server's `URL`"),
			requiredFlag("token-file", "`FILE` that holds a token from 'hearthgate token create'"),
		},
		Action: call,
	}
}

func call(ctx context.Context, command *cli.Command) error {
	if n := command.Args().Len(); n < 1 || n > 2 {
		return errors.New("give a tool's name and, in single quotes, its arguments; the tool find_tools names the others")
	}
	arguments := json.RawMessage(cmp.Or(strings.TrimSpace(command.Args().Get(1)), "{}"))
	if arguments[0] != '{' || !json.Valid(arguments) {
		return errors.New(`the arguments must be one JSON object, such as '{"query":"kitchen"}'`)
	}
	token, err := secretfile.Read(command.String("token-file"))
	if err != nil {
		return fmt.Errorf("--token-file: %w", err)
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	client, err := mcpclient.Connect(ctx, command.String("url"), token)
	if err != nil {
		return err
	}
	defer client.Close()
	text, failed, err := client.Call(ctx, command.Args().First(), arguments)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(command.Root().Writer, text); err != nil || !failed {
		return err
	}
	return errReported
}
