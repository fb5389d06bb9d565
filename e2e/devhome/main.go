// Devhome runs the test home for scripts/dev-home. Core has to stay in a network
// namespace with only loopback, and a person outside has to reach it, so the two
// halves relay connections through a Unix socket, which crosses namespaces.
//
//	devhome core DIR          inside: runs Core, and writes DIR/ha-token when it is ready
//	devhome relay DIR ADDR    outside: serves Core on ADDR
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"hearthgate/e2e/realhome"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "devhome:", err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case len(arguments) == 2 && arguments[0] == "core":
		return runCore(ctx, arguments[1])
	case len(arguments) == 3 && arguments[0] == "relay":
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", arguments[2])
		if err != nil {
			return err
		}
		return relay(ctx, listener, "unix", socketIn(arguments[1]))
	}
	return errors.New("run this through scripts/dev-home")
}

func socketIn(dir string) string { return filepath.Join(dir, "core.sock") }

func runCore(ctx context.Context, dir string) error {
	home, err := realhome.Create(ctx, filepath.Join(dir, "core"), 0)
	if err != nil {
		return err
	}
	defer home.Stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socketIn(dir))
	if err != nil {
		return err
	}
	fmt.Printf("Sign in to Home Assistant as %q, with the password %q.\n", realhome.Username, realhome.Password)
	if err := os.WriteFile(filepath.Join(dir, "ha-token"), []byte(home.Token), 0o600); err != nil {
		return err
	}
	return relay(ctx, listener, "tcp", strings.TrimPrefix(home.URL, "http://"))
}

func relay(ctx context.Context, listener net.Listener, network, address string) error {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		near, err := listener.Accept()
		if err != nil {
			if errors.Is(err, net.ErrClosed) {
				return nil
			}
			return err
		}
		go func() {
			defer near.Close()
			far, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(far, near)
				_ = far.Close()
			}()
			_, _ = io.Copy(near, far)
		}()
	}
}
