//go:build e2e

// Package e2e runs the built binary against a real Home Assistant, and checks
// each outcome through Core's own API. Run it with scripts/test e2e.
//
// The tests share one home and run in turn. Each sets up the states that it depends on.
package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/tools"
)

var throughAddOn = flag.Bool("addon", false, "make the shared server the add-on, under s6 and behind the Supervisor's stand-in")

var (
	binary string
	core   *realhome.Home
	gate   *hearthgate
	// Which tools some test has seen succeed, and seen refuse.
	succeeded, refused = map[string]bool{}, map[string]bool{}
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	if err := requireIsolation(); err != nil {
		return err
	}
	flag.Parse()
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "hearthgate-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	binary = filepath.Join(dir, "hearthgate")
	if err := build(ctx, binary, ""); err != nil {
		return err
	}
	if core, err = realhome.Create(ctx, filepath.Join(dir, "core"), 0); err != nil {
		return err
	}
	defer core.Stop()
	if *throughAddOn {
		gate, err = startAsAddOn(ctx, filepath.Join(dir, "gate"))
	} else {
		gate, err = startHearthgate(ctx, filepath.Join(dir, "gate"), core.URL, core.Token)
	}
	if err != nil {
		return err
	}
	defer gate.stop()

	if m.Run() != 0 {
		return fmt.Errorf("tests failed; the server's log ends:\n%s", tail(gate.log()))
	}
	if flag.Lookup("test.run").Value.String() != "" {
		return nil
	}
	return requireCoverage()
}

func build(ctx context.Context, path, linkFlags string) error {
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=auto", "-ldflags", "-s -w "+linkFlags, "-o", path, "../cmd/hearthgate")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, output)
	}
	return nil
}

func requireIsolation() error {
	if runtime.GOOS != "linux" {
		return nil // scripts/isolate has warned
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		return errors.New("these tests must have only loopback: run them with scripts/test e2e")
	}
	return nil
}

// requireCoverage fails the run for a tool, new ones included, that no test has both used and been refused by.
func requireCoverage() error {
	registry, err := tools.NewRegistry(tools.Engines{})
	if err != nil {
		return err
	}
	var missing []string
	for _, t := range registry.Tools() {
		if !succeeded[t.Name] {
			missing = append(missing, t.Name+" never succeeded")
		}
		if !refused[t.Name] {
			missing = append(missing, t.Name+" never refused")
		}
	}
	if len(missing) > 0 {
		return errors.New(strings.Join(missing, "; "))
	}
	return nil
}
