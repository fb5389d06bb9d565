package realhome

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

// BuildHearthgate builds the binary as a release does, with further flags for the linker.
func BuildHearthgate(ctx context.Context, path, linkFlags string) error {
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=auto", "-ldflags", "-s -w "+linkFlags, "-o", path, "hearthgate/cmd/hearthgate")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, output)
	}
	return nil
}

// RequireIsolation fails where there is a network besides loopback.
func RequireIsolation() error {
	if runtime.GOOS != "linux" {
		return nil // scripts/isolate has warned
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		return errors.New("this must have only loopback: run it through its script")
	}
	return nil
}
