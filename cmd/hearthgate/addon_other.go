//go:build !unix

package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"
)

func addonCommand() *cli.Command {
	return &cli.Command{Name: "addon", Hidden: true, Action: func(context.Context, *cli.Command) error {
		return errors.New("add-ons run on Linux: use 'hearthgate serve'")
	}}
}
