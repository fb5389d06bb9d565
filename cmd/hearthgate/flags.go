package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/control"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/secretfile"
	"hearthgate/pkg/store"
)

const defaultListen = "127.0.0.1:9584"

// variable gives each flag its HEARTHGATE_* twin.
func variable(flag string) cli.ValueSourceChain {
	return cli.NewValueSourceChain(unlessBlank{cli.EnvVar("HEARTHGATE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_")))})
}

// unlessBlank treats an empty variable as unset, as Compose files and shells produce them by accident.
type unlessBlank struct{ cli.ValueSource }

func (u unlessBlank) Lookup() (string, bool) {
	value, _ := u.ValueSource.Lookup()
	return value, strings.TrimSpace(value) != ""
}

// IsFromEnv and Key let the help text name the variable.
func (u unlessBlank) IsFromEnv() bool { return true }

func (u unlessBlank) Key() string {
	source, _ := u.ValueSource.(cli.EnvValueSource)
	return source.Key()
}

func textFlag(name, fallback, usage string) *cli.StringFlag {
	return &cli.StringFlag{Name: name, Value: fallback, Usage: usage, Sources: variable(name)}
}

func requiredFlag(name, usage string) *cli.StringFlag {
	flag := textFlag(name, "", usage)
	flag.Required = true
	return flag
}

// listenerFlags are common to the commands that serve.
func listenerFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("listen", defaultListen, "`ADDR` to serve on; 0.0.0.0:9584 serves the LAN"),
		&cli.StringSliceFlag{Name: "allow-host", Usage: "a `NAME` that requests may come to or from, besides addresses, localhost and .local", Sources: variable("allow-host")},
		textFlag("lan-url", "", "the `URL` by which other machines on the LAN reach this server, for the settings page to show"),
		textFlag("public-url", "", "the `URL` by which clients reach this server through a proxy"),
		listFlag("trusted-proxies", "`LIST` of the addresses or networks whose X-Forwarded headers count"),
		textFlag("origin-secret-file", "", "`FILE` with a secret that every forwarded or outside request must carry"),
		textFlag("page-listen", "127.0.0.1:0", "`ADDR` of the settings page; port 0 picks a free one"),
		&cli.BoolFlag{Name: "read-only", Usage: "refuse every write, whatever a token allows", Sources: variable("read-only")},
		rateLimitFlag("`N` calls a minute that each client may make; 0 for no limit", strconv.Itoa(control.DefaultRateLimit)),
		textFlag("log-level", "info", "`LEVEL`: debug, info, warn or error"),
	}
}

func rateLimitFlag(usage, fallback string) *cli.IntFlag {
	return &cli.IntFlag{Name: "rate-limit", Usage: usage, DefaultText: fallback, Sources: variable("rate-limit")}
}

// rateLimit is nil if the flag is not given.
func rateLimit(command *cli.Command) (*int, error) {
	switch limit := command.Int("rate-limit"); {
	case !command.IsSet("rate-limit"):
		return nil, nil
	case limit < 0:
		return nil, errors.New("--rate-limit must be a number of calls a minute, or 0 for no limit")
	default:
		return &limit, nil
	}
}

func dataFlag() *cli.StringFlag {
	fallback := ""
	if dir, err := os.UserConfigDir(); err == nil {
		fallback = filepath.Join(dir, "hearthgate")
	}
	return textFlag("data", fallback, "`DIR` for the database")
}

// dataDir also takes the add-on's /data, where the server's files are one level down.
func dataDir(command *cli.Command) (string, error) {
	dir := command.String("data")
	if dir == "" {
		return "", errors.New("--data is required")
	}
	if inner := filepath.Join(dir, control.ServerDir); !store.Exists(dir) && store.Exists(inner) {
		return inner, nil
	}
	return dir, nil
}

const haURLUsage = "Home Assistant's `URL`, such as http://homeassistant.local:8123"

// coreOptions reads --ha-url, and the token in the file that another flag names.
func coreOptions(command *cli.Command, tokenFlag string) (options hass.Options, err error) {
	if command.String("ha-url") == "" || command.String(tokenFlag) == "" {
		return options, fmt.Errorf("--ha-url and --%s are required (see '%s --help')", tokenFlag, command.FullName())
	}
	if options.Endpoint, err = hass.ParseEndpoint(command.String("ha-url")); err != nil {
		return options, fmt.Errorf("--ha-url: %w", err)
	}
	if options.Token, err = secretfile.Read(command.String(tokenFlag)); err != nil {
		return options, fmt.Errorf("--%s: %w", tokenFlag, err)
	}
	return options, nil
}

func newLogger(command *cli.Command) (*slog.Logger, error) {
	level, err := control.ParseLevel(command.String("log-level"))
	if err != nil {
		return nil, fmt.Errorf("--log-level: %w", err)
	}
	return redact.NewLogger(command.Root().ErrWriter, level), nil
}
