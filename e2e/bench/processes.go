package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hearthgate/e2e/container"
	"hearthgate/e2e/realhome"
	"hearthgate/supervisor/supervisortest"
)

// mebibytes adds up the lines of a process's memory summary that have some names.
func mebibytes(pid int, names string) (sum float64) {
	summary, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	for _, line := range regexp.MustCompile(`(?m)^(?:`+names+`): +(\d+) kB`).FindAllSubmatch(summary, -1) {
		kibibytes, _ := strconv.ParseFloat(string(line[1]), 64)
		sum += kibibytes / 1024
	}
	return sum
}

// waitUntilIdle lets Core finish recording, so that no server pays for the one before.
func waitUntilIdle(pid int) {
	ticks := func() (sum int) {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat)); len(fields) > 14 {
			_, _ = fmt.Sscan(fields[13], &sum)
		}
		return sum
	}
	for before, tries := -100, 0; ticks()-before > 15 && tries < 20; tries++ {
		before = ticks()
		time.Sleep(6 * time.Second) // the recorder commits every five
	}
}

// weighManager runs the add-on until some seconds after its server is up. The two share the program's pages, until a build is installed.
func (b bench) weighManager(ctx context.Context, f figures) error {
	var config struct{ Version string }
	if err := b.core.Get(ctx, "/api/config", &config); err != nil {
		return err
	}
	supervisor, err := supervisortest.New("config.yaml", b.core.URL, b.core.Token, config.Version)
	if err != nil {
		return err
	}
	defer supervisor.Close()
	addOn, err := container.New(ctx, filepath.Join(b.dir, "addon"), "rootfs", b.binary, supervisor)
	if err != nil {
		return err
	}
	defer addOn.Remove() //nolint:errcheck // the figure is in hand
	if err := addOn.Start(ctx); err != nil {
		return err
	}
	for range 60 {
		time.Sleep(time.Second)
		if (&realhome.Home{URL: addOn.URL}).Get(ctx, "/healthz", nil) == nil {
			time.Sleep(10 * time.Second)
			f[managerMemory], f[managerResident] = mebibytes(addOn.Manager(), "Private_Clean|Private_Dirty"), mebibytes(addOn.Manager(), "Rss")
			return nil
		}
	}
	return errors.New("it never became healthy: " + addOn.Log())
}
