package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"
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
		textFlag("log-level", "info", "`LEVEL`: debug, info, warn or error"),
	}
}

func dataFlag() *cli.StringFlag {
	fallback := ""
	if dir, err := os.UserConfigDir(); err == nil {
		fallback = filepath.Join(dir, "hearthgate")
	}
	flag := textFlag("data", fallback, "`DIR` for the database")
	flag.Required = fallback == ""
	return flag
}

func newLogger(command *cli.Command) (*slog.Logger, error) {
	var level slog.Level
	name := strings.ToLower(strings.TrimSpace(command.String("log-level")))
	if level.UnmarshalText([]byte(strings.Replace(name, "warning", "warn", 1))) != nil {
		return nil, fmt.Errorf("unknown --log-level %q: choose debug, info, warn or error", name)
	}
	return slog.New(slog.NewTextHandler(command.Root().ErrWriter, &slog.HandlerOptions{Level: level})), nil
}
