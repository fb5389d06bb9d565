// Package realhome runs a real Home Assistant Core, furnished as a test home.
// Run it under scripts/isolate: Core talks to the cloud and the LAN unasked.
package realhome

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

//go:embed all:files
var files embed.FS

// PythonVariable names the interpreter that has Core installed. scripts/test sets it.
const PythonVariable = "HEARTHGATE_E2E_PYTHON"

const bootTimeout = 3 * time.Minute

// Home is one Core process and its configuration directory.
type Home struct {
	URL   string
	Token string // an administrator's long-lived token
	Dir   string

	python  string
	process *exec.Cmd
	exited  chan struct{}
}

// Create sets up a new home in dir and returns once it is running. Port 0 picks a free one.
func Create(ctx context.Context, dir string, port int) (*Home, error) {
	return create(ctx, dir, port, "configuration.yaml", (*Home).furnish)
}

// CreateCrowded is Create for a home of that many plain entities: light.lamp_0, switch.plug_0, number.dial_0,
// sensor.meter_0 and sensor.temperature_0, and so on.
func CreateCrowded(ctx context.Context, dir string, entities int) (*Home, error) {
	return create(ctx, dir, 0, "crowded.yaml", func(h *Home, ctx context.Context) error { return h.Flow(ctx, "crowd", Object{"size": entities}) })
}

func create(ctx context.Context, dir string, port int, configuration string, furnish func(*Home, context.Context) error) (*Home, error) {
	python := os.Getenv(PythonVariable)
	if python == "" {
		return nil, fmt.Errorf("%s is not set: run this through scripts/test or scripts/dev-home", PythonVariable)
	}
	port, err := freePort(ctx, port)
	if err != nil {
		return nil, err
	}
	if err := writeConfiguration(dir, configuration, port); err != nil {
		return nil, err
	}
	home := &Home{URL: "http://127.0.0.1:" + strconv.Itoa(port), Dir: dir, python: python}
	if err := home.Start(ctx); err != nil {
		return nil, err
	}
	if err = home.onboard(ctx); err == nil {
		err = furnish(home, ctx)
	}
	if err != nil {
		home.Stop()
		return nil, fmt.Errorf("set up Home Assistant: %w\n%s", err, home.logTail())
	}
	return home, nil
}

func freePort(ctx context.Context, port int) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	_, chosen, _ := net.SplitHostPort(listener.Addr().String())
	return strconv.Atoi(chosen)
}

func writeConfiguration(dir, name string, port int) error {
	tree, err := fs.Sub(files, "files")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, tree); err != nil {
		return err
	}
	template, err := fs.ReadFile(tree, name)
	if err != nil {
		return err
	}
	filled := bytes.ReplaceAll(template, []byte("PORT"), []byte(strconv.Itoa(port)))
	filled = bytes.ReplaceAll(filled, []byte("DIR"), []byte(dir))
	if err := os.Mkdir(filepath.Join(dir, "media"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "configuration.yaml"), filled, 0o600)
}

// Start launches Core and does not wait for it.
func (h *Home) Start(ctx context.Context) error {
	log, err := os.OpenFile(h.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	process := exec.CommandContext(context.WithoutCancel(ctx), h.python, "-m", "homeassistant", "-c", h.Dir, "--skip-pip")
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	h.process, h.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	return nil
}

// Stop shuts Core down cleanly, or kills it if that takes too long.
func (h *Home) Stop() {
	_ = h.Signal(syscall.SIGTERM)
	select {
	case <-h.exited:
	case <-time.After(time.Minute):
		_ = h.Signal(syscall.SIGKILL)
		<-h.exited
	}
}

// Signal sends Core's process a signal.
func (h *Home) Signal(signal os.Signal) error { return h.process.Process.Signal(signal) }

// Pid is Core's process id.
func (h *Home) Pid() int { return h.process.Process.Pid }

// HoldStart keeps Core's next start from loading the test home's entities, and
// so from finishing, until release is called.
func (h *Home) HoldStart() (release func() error, err error) {
	path := filepath.Join(h.Dir, "hold_start")
	return func() error { return os.RemoveAll(path) }, os.WriteFile(path, nil, 0o600)
}

// WaitRunning returns once Core has finished starting.
func (h *Home) WaitRunning(ctx context.Context) error {
	return h.poll(ctx, func() error {
		var config struct{ State string }
		if err := h.Get(ctx, "/api/config", &config); err != nil {
			return err
		}
		if config.State != "RUNNING" {
			return fmt.Errorf("its state is %s", config.State)
		}
		return nil
	})
}

func (h *Home) poll(ctx context.Context, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-h.exited:
			return errors.Join(errors.New("the Core process exited"), err)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (h *Home) logPath() string { return filepath.Join(h.Dir, "console.log") }

func (h *Home) logTail() []byte {
	log, _ := os.ReadFile(h.logPath())
	return log[max(0, len(log)-4000):]
}

// WriteToken saves the administrator's token in dir, and gives the file's path.
func (h *Home) WriteToken(dir string) (string, error) {
	path := filepath.Join(dir, "ha-token")
	return path, os.WriteFile(path, []byte(h.Token+"\n"), 0o600)
}
