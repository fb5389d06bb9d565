package lifecycle

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"syscall"
	"time"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
)

// child is one run of a server.
type child struct {
	build   channel.Build
	started time.Time
	// pages reaches the server's private listener, whatever the request's host.
	pages   *http.Transport
	changed chan struct{}
	pid     int
	exited  chan struct{}
	cause   error // why it exited; set before exited closes
}

// spawn starts a build. All that it opens is released when the process exits.
func (k *Keeper) spawn(ctx context.Context, b channel.Build) (_ *child, err error) {
	var inherited, kept []io.Closer
	closeAll := func(closers []io.Closer) {
		for _, closer := range closers {
			_ = closer.Close()
		}
	}
	defer func() {
		if closeAll(inherited); err != nil {
			closeAll(kept)
		}
	}()

	link, childLink, err := socketPair()
	if err != nil {
		return nil, err
	}
	kept, inherited = append(kept, link), append(inherited, childLink)
	socketPath := filepath.Join(k.runDir, "pages.sock")
	pages, err := listenUnix(socketPath)
	if err != nil {
		return nil, err
	}
	inherited = append(inherited, pages)
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	kept, inherited = append(kept, output), append(inherited, childOutput)

	//nolint:gosec,noctx // the path is of a verified build, and stop ends the process
	command := exec.Command(b.Path, "serve", "--managed")
	command.Env, command.Dir = []string{}, "/"
	command.Stdout, command.Stderr = childOutput, childOutput
	command.ExtraFiles = []*os.File{childLink, k.Port.file, pages} // control's three descriptors, in order
	wait, err := startConfined(command, k.User)
	if err != nil {
		return nil, err
	}

	c := &child{build: b, started: time.Now(), pid: command.Process.Pid, exited: make(chan struct{}), changed: make(chan struct{}, 1)}
	c.pages = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socketPath)
	}}
	lastWords := make(chan string, 1)
	go func() { lastWords <- k.relay(output) }()
	// It outlives the process by as long as a request that it is answering takes.
	go control.Serve(ctx, link, k.Start, k.Manager, c.changed)
	go func() {
		defer close(c.exited)
		status := cmp.Or(wait(), errors.New("exit status 0"))
		c.signal(syscall.SIGKILL) // whatever it left behind would hold the port
		_ = output.SetReadDeadline(time.Now().Add(time.Second))
		c.cause = errors.New(strings.TrimSuffix(status.Error()+": "+<-lastWords, ": "))
		c.pages.CloseIdleConnections()
		closeAll(kept)
	}()
	return c, nil
}

// relay copies the server's output to ours, without Core's token, and returns the line that best explains an exit.
func (k *Keeper) relay(output io.Reader) (lastWords string) {
	panicked := false
	for lines := bufio.NewReaderSize(output, 64<<10); ; {
		raw, _, err := lines.ReadLine()
		if err != nil {
			return lastWords
		}
		line := strings.ReplaceAll(string(raw), k.Start.CoreToken, "[redacted]")
		fmt.Fprintln(k.Output, line)
		// Ordinary log lines say nothing of an exit, and name things that a notification should not.
		if !panicked && strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "time=") {
			lastWords = fault.Shorten(strings.TrimPrefix(line, "hearthgate: "), 300)
			panicked = strings.HasPrefix(line, "panic:") || strings.HasPrefix(line, "fatal error:")
		}
	}
}

func (c *child) signal(signal syscall.Signal) { _ = syscall.Kill(-c.pid, signal) }

// stop asks, waits, then kills. When it returns the process is gone.
func (c *child) stop(grace time.Duration) {
	select {
	case <-c.exited:
		return
	default:
	}
	c.signal(syscall.SIGTERM)
	select {
	case <-c.exited:
	case <-time.After(grace):
		c.signal(syscall.SIGKILL)
		<-c.exited
	}
}

func (c *child) probe(ctx context.Context) (ready control.Ready, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://server"+control.ReadyPath, nil)
	if err != nil {
		return ready, err
	}
	response, err := c.pages.RoundTrip(request)
	if err != nil {
		return ready, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return ready, errors.New(response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&ready)
	return ready, err
}

// awaitReady probes until accept is true, the process exits, or time runs out.
func (c *child) awaitReady(ctx context.Context, timeout time.Duration, accept func(control.Ready) bool) (control.Ready, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		ready, err := c.probe(ctx)
		if err == nil && accept(ready) {
			return ready, nil
		}
		select {
		case <-c.exited:
			return ready, c.cause
		case <-ctx.Done():
			return ready, fmt.Errorf("not ready after %v", timeout)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
