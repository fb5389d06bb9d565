package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/secretfile"
	"hearthgate/pkg/server"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "serve a real Home Assistant",
		Flags: append([]cli.Flag{
			requiredFlag("ha-url", "Home Assistant's `URL`, such as http://homeassistant.local:8123"),
			requiredFlag("ha-token-file", "`FILE` that holds a long-lived access token of Home Assistant"),
			dataFlag(),
			textFlag("public-url", "", "the `URL` by which clients reach this server through a proxy"),
		}, listenerFlags()...),
		Action: serve,
	}
}

func serve(ctx context.Context, command *cli.Command) error {
	endpoint, err := hass.ParseEndpoint(command.String("ha-url"))
	if err != nil {
		return fmt.Errorf("--ha-url: %w", err)
	}
	token, err := secretfile.Read(command.String("ha-token-file"))
	if err != nil {
		return fmt.Errorf("--ha-token-file: %w", err)
	}
	options := server.Options{
		Core:      hass.Options{Endpoint: endpoint, Token: token},
		DataDir:   command.String("data"),
		PublicURL: command.String("public-url"),
	}
	if options.Log, err = newLogger(command); err != nil {
		return err
	}
	return runServer(ctx, command, options, func(s *server.Server, address string) error {
		options.Log.Info("Serving MCP.", "url", address, "home_assistant", endpoint.String(), "data", options.DataDir, "version", buildinfo.Version)
		grants, err := s.Tokens.List(ctx)
		if err == nil && len(grants) == 0 {
			options.Log.Info("No client has a token yet.", "run", "hearthgate token create --name NAME --data "+shellWord(options.DataDir))
		}
		return err
	})
}

// runServer calls listening once the port is open, and then serves until ctx ends.
func runServer(ctx context.Context, command *cli.Command, options server.Options, listening func(s *server.Server, address string) error) (err error) {
	options.AllowedHosts = command.StringSlice("allow-host")
	s, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	address := strings.TrimSpace(command.String("listen"))
	if !strings.Contains(address, ":") { // which Go would take as every interface, if it is blank
		return fmt.Errorf("--listen must be a host and a port, such as %s, not %q", defaultListen, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	defer listener.Close()
	if err := listening(s, mcpURL(listener.Addr())); err != nil {
		return err
	}
	return s.Serve(ctx, listener)
}

// mcpURL is an address that works from this machine.
func mcpURL(address net.Addr) string {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port) + server.MCPPath
}

// shellWord quotes text for a command that a person will paste.
func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t'\"$&;()<>|*?`\\#~!{}[]") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
