// Bench compares Hearthgate with its peers on one real Home Assistant. Run it with scripts/bench.
// The peers are driven through MCP alone, with their default settings.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"

	"hearthgate/e2e/realhome"
)

var (
	peerProgram = flag.String("ha-mcp", "", "the path of ha-mcp-web")
	tokenizer   = flag.String("tokenizer", "", "the path of tokens.mjs")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(sizes []string) error {
	if err := realhome.RequireIsolation(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// Not in the temporary directory, which may be memory: the journal must meet a disk.
	dir, err := os.MkdirTemp(filepath.Dir(*tokenizer), "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "hearthgate")
	if err := realhome.BuildHearthgate(ctx, binary, ""); err != nil {
		return err
	}
	for i, size := range sizes {
		entities, err := strconv.Atoi(size)
		if err != nil || entities < 100 || entities > 10_000 {
			return fmt.Errorf("%q is no number of entities from 100 to 10000", size)
		}
		if err := compare(ctx, filepath.Join(dir, strconv.Itoa(i)), binary, entities); err != nil {
			return err
		}
	}
	return nil
}

func compare(ctx context.Context, dir, binary string, entities int) error {
	log.Printf("Furnishing a home of %d entities.", entities)
	core, err := realhome.CreateCrowded(ctx, filepath.Join(dir, "core"), entities)
	if err != nil {
		return err
	}
	defer core.Stop()
	b := bench{core, dir, binary}
	servers, err := b.servers(ctx)
	if err != nil {
		return err
	}
	var all []figures
	for _, s := range servers {
		log.Printf("Measuring %s.", s.name)
		measured, err := b.measure(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		all = append(all, measured)
	}
	if err := b.weighManager(ctx, all[0]); err != nil {
		return fmt.Errorf("the add-on: %w", err)
	}
	return report(os.Stdout, entities, servers, all)
}
