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
	"os"
	"path/filepath"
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
	if err := realhome.RequireIsolation(); err != nil {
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
	if err := realhome.BuildHearthgate(ctx, binary, ""); err != nil {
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
