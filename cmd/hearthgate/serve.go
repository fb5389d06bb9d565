package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"strings"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/diagnostics/host"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/secretfile"
	"hearthgate/pkg/server"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "serve a real Home Assistant",
		Flags: append([]cli.Flag{
			textFlag("ha-url", "", haURLUsage+" (required)"),
			textFlag("ha-token-file", "", "`FILE` that holds a long-lived access token of Home Assistant (required)"),
			&cli.BoolFlag{Name: "managed", Hidden: true},         // how the add-on's manager starts it
			&cli.StringFlag{Name: "solaredge-url", Hidden: true}, // for tests
			textFlag("host-export", path.Join(host.Dir, host.ExportName), "`FILE` that \"hearthgate collect\" writes"),
			dataFlag(),
		}, listenerFlags()...),
		Action: serve,
	}
}

func serve(ctx context.Context, command *cli.Command) error {
	if command.Bool("managed") {
		return server.RunManaged(ctx, command.Root().ErrWriter)
	}
	core, err := coreOptions(command, "ha-token-file")
	if err != nil {
		return err
	}
	options := server.Options{Core: core, SolarEdgeURL: command.String("solaredge-url"), HostExport: command.String("host-export")}
	if options.DataDir, err = dataDir(command); err != nil {
		return err
	}
	if options.Log, err = newLogger(command); err != nil {
		return err
	}
	return runServer(ctx, command, options, func(s *server.Server, address, page string) error {
		options.Log.Info("Serving MCP.", "url", address, "page", page, "home_assistant", core.Endpoint.String(), "data", options.DataDir, "version", buildinfo.Version)
		grants, err := s.Tokens.List(ctx)
		if err == nil && len(grants) == 0 {
			options.Log.Info("No client has a token yet.", "run", "hearthgate token create --name NAME --data "+shellWord(options.DataDir))
		}
		return err
	})
}

// runServer calls listening once the port is open, and then serves until ctx ends.
func runServer(ctx context.Context, command *cli.Command, options server.Options, listening func(s *server.Server, address, page string) error) (err error) {
	if options.RateLimit, err = rateLimit(command); err != nil {
		return err
	}
	options.PublicURL, options.TrustedProxies = command.String("public-url"), command.StringSlice("trusted-proxies")
	if file := command.String("origin-secret-file"); file != "" {
		if options.OriginSecret, err = secretfile.Read(file); err != nil {
			return fmt.Errorf("--origin-secret-file: %w", err)
		}
	}
	clients, err := listen(ctx, command, "listen")
	if err != nil {
		return err
	}
	defer clients.Close()
	pages, err := listen(ctx, command, "page-listen")
	if err != nil {
		return err
	}
	defer pages.Close()

	options.AllowedHosts, options.ReadOnly = command.StringSlice("allow-host"), command.Bool("read-only")
	options.LANURLs, options.PageLink = []string{localURL(clients.Addr())}, localURL(pages.Addr())+"/approvals"
	if given := command.String("lan-url"); given != "" {
		u, err := url.Parse(strings.TrimSpace(given))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || !edge.MeansRoot(u.RequestURI()) {
			return fmt.Errorf("--lan-url must look like http://192.168.1.2:9584, not %q", given)
		}
		lan := edge.OriginOf(u.Scheme, u.Host)
		options.LANURLs, options.AllowedHosts = append([]string{lan}, options.LANURLs...), append(options.AllowedHosts, lan)
	}
	s, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	page, err := s.PagePath()
	if err != nil {
		return err
	}
	if err := listening(s, options.LANURLs[0]+server.MCPPath, localURL(pages.Addr())+page); err != nil {
		return err
	}
	return s.Serve(ctx, clients, pages)
}

func listen(ctx context.Context, command *cli.Command, flag string) (net.Listener, error) {
	address := strings.TrimSpace(command.String(flag))
	if !strings.Contains(address, ":") { // which Go would take as every interface, if it is blank
		return nil, fmt.Errorf("--%s must be a host and a port, such as %s, not %q", flag, defaultListen, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --%s", err, flag)
	}
	return listener, nil
}

// localURL is an address that works from this machine.
func localURL(address net.Addr) string {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// shellWord quotes text for a command that a person will paste.
func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t'\"$&;()<>|*?`\\#~!{}[]") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
