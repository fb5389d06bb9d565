package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/doctor"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/secretfile"
	"hearthgate/pkg/store"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "do what a client does to connect, and name the first step that fails; the status is then 1",
		Flags: []cli.Flag{
			textFlag("url", "http://"+defaultListen+"/mcp", "the `URL` that the client is given"),
			textFlag("token-file", "", "`FILE` that holds a token, to also try a read"),
			dataFlag(),
		},
		Action: runDoctor,
	}
}

func runDoctor(ctx context.Context, command *cli.Command) (err error) {
	var d doctor.Doctor
	if file := command.String("token-file"); file != "" {
		if d.Token, err = secretfile.Read(file); err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
	}
	steps, err := d.Check(ctx, command.String("url"))
	if err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	out := command.Root().Writer
	for _, step := range steps {
		verdict, advice := "ok  ", step.Note
		if step.Fix != nil {
			verdict, advice, err = "FAIL", step.Fix, errReported
		}
		if step.Found != "" {
			step.Found = ": " + guard.OneLine(step.Found, 400)
		}
		if fmt.Fprintf(out, "%s  %s%s\n", verdict, step.Name.Text, step.Found); advice != nil {
			fmt.Fprintf(out, "      %s\n", advice.Text)
		}
	}
	if listErr := listFailedSignIns(ctx, command, out); listErr != nil {
		return listErr
	}
	return err
}

func listFailedSignIns(ctx context.Context, command *cli.Command, out io.Writer) error {
	dir, err := dataDir(command)
	if err != nil || !store.Exists(dir) {
		if command.IsSet("data") {
			return fmt.Errorf("%s holds no Hearthgate database: give the same --data as the server", dir)
		}
		fmt.Fprintln(out, "\nWith the server's --data, recent failed sign-ins are listed too.")
		return nil
	}
	db, err := store.Open(ctx, dir)
	if err != nil {
		return err
	}
	entries, err := journal.New(db, slog.Default()).FailedSignIns(ctx)
	fmt.Fprintf(out, "\nFailed sign-ins of the last day, at the server of %s: %d\n", dir, len(entries))
	for _, e := range entries {
		fmt.Fprintf(out, "  %s  from %s, %d times: %s\n", e.At.Format("2006-01-02 15:04"), e.Targets, e.Times, guard.OneLine(e.Detail, 300))
	}
	return errors.Join(err, db.Close())
}
