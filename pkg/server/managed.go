package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"hearthgate/pkg/control"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/hass"
)

// RunManaged is the server as the add-on's manager starts it. It ends with ctx, or when the manager goes.
func RunManaged(ctx context.Context, logOutput io.Writer) (err error) {
	conn, err := inherit(control.LinkFD, net.FileConn)
	if err != nil {
		return err
	}
	defer conn.Close()
	clients, err := inherit(control.MCPFD, net.FileListener)
	if err != nil {
		return err
	}
	pages, err := inherit(control.PagesFD, net.FileListener)
	if err != nil {
		return err
	}
	link, err := control.Accept(conn)
	if err != nil {
		return err
	}
	start := link.Start
	endpoint, err := hass.ParseEndpoint(start.CoreURL)
	if err != nil {
		return fmt.Errorf("the manager's address for Home Assistant: %w", err)
	}

	var level slog.LevelVar
	setLevel := func(settings control.Settings) {
		parsed, _ := control.ParseLevel(settings.LogLevel) // the Supervisor has checked it
		level.Set(parsed)
	}
	setLevel(start.Status.Settings)
	log := redact.NewLogger(logOutput, &level)
	s, err := New(ctx, Options{
		Core: hass.Options{Endpoint: endpoint, Token: start.CoreToken}, DataDir: start.DataDir, Settings: start.Status.Settings, Link: link, Log: log,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		link.Listen(func(status control.Status) {
			setLevel(status.Settings)
			_ = s.Apply(status.Settings) // it logs, and the page shows, what it left out
		})
	}()
	return s.Serve(ctx, clients, pages)
}

func inherit[T any](fd uintptr, adopt func(*os.File) (T, error)) (T, error) {
	file := os.NewFile(fd, "inherited")
	socket, err := adopt(file)
	if err != nil {
		return socket, fmt.Errorf("only the add-on's manager can start a managed server: %w", err)
	}
	return socket, file.Close()
}
