// Package container runs the add-on as the Supervisor would: rootfs' own scripts
// under real s6, behind the Supervisor's stand-in. It needs root, and Linux.
package container

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hearthgate/supervisor/supervisortest"
)

//go:embed boot.sh
var bootScript string

// Container is one installed add-on.
type Container struct {
	Supervisor *supervisortest.Supervisor
	// DataSize, if set before Start, makes /data a disk of that size, such as "8m".
	DataSize string
	// URL is the clients' port. Ingress is the manager's own, and PagesURL is where a browser sees that.
	URL, Ingress, PagesURL string
	// Tokens lists each token that the Supervisor has given it.
	Tokens []string

	dir, rootfs, binary string
	port                int
	browserSide         *httptest.Server
	s6                  *exec.Cmd
}

// New installs the add-on in dir, with binary as its image's. The caller must Remove it.
func New(ctx context.Context, dir, rootfs, binary string, supervisor *supervisortest.Supervisor) (*Container, error) {
	var ports [2]*net.TCPAddr
	for i := range ports {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i], _ = listener.Addr().(*net.TCPAddr)
	}
	rootfs, err := filepath.Abs(rootfs)
	c := &Container{Supervisor: supervisor, URL: "http://" + ports[0].String(), Ingress: ports[1].String(), dir: dir, rootfs: rootfs, binary: binary, port: ports[0].Port}
	c.browserSide = httptest.NewServer(supervisor.Ingress(c.Ingress))
	c.PagesURL = c.browserSide.URL + supervisortest.IngressPrefix + "/"
	return c, errors.Join(err, os.MkdirAll(c.Data(), 0o700), os.MkdirAll(filepath.Join(dir, "environment"), 0o700))
}

// Data is /data as seen from outside, unless DataSize is set.
func (c *Container) Data() string { return filepath.Join(c.dir, "data") }

// Root is the container's root as seen from outside, while it runs.
func (c *Container) Root() string { return fmt.Sprintf("/proc/%d/root", c.s6.Process.Pid) }

// Start starts the container with a new token, and does not wait for it.
func (c *Container) Start(ctx context.Context) error {
	c.Tokens = append(c.Tokens, c.Supervisor.NewToken(c.port))
	for name, value := range map[string]string{
		"SUPERVISOR_TOKEN":          c.Tokens[len(c.Tokens)-1],
		"HEARTHGATE_SUPERVISOR_URL": c.Supervisor.URL,
		"HEARTHGATE_LISTEN":         strings.TrimPrefix(c.URL, "http://"),
		"HEARTHGATE_INGRESS_LISTEN": c.Ingress,
		"HEARTHGATE_INGRESS_PEER":   supervisortest.IngressPeer,
	} {
		if err := os.WriteFile(filepath.Join(c.dir, "environment", name), []byte(value), 0o600); err != nil {
			return err
		}
	}
	log, err := os.OpenFile(filepath.Join(c.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	c.s6 = exec.CommandContext(context.WithoutCancel(ctx), "unshare", "-m", "sh", "-c", bootScript, "boot", c.dir, c.rootfs, c.binary, c.DataSize)
	c.s6.Stdout, c.s6.Stderr = log, log
	return c.s6.Start()
}

// Stop sends SIGTERM, and fails if the container needs the SIGKILL that the Supervisor would follow it with.
func (c *Container) Stop() error {
	if c.s6 == nil {
		return nil
	}
	s6 := c.s6
	manager := c.Manager()
	c.s6 = nil
	_ = s6.Process.Signal(syscall.SIGTERM)
	killer := time.AfterFunc(25*time.Second, func() {
		if manager != 0 {
			_ = syscall.Kill(manager, syscall.SIGKILL)
		}
		_ = s6.Process.Kill()
	})
	_ = s6.Wait()
	if !killer.Stop() {
		return errors.New("the container did not stop in time")
	}
	return nil
}

// Remove stops the container and its ingress.
func (c *Container) Remove() error {
	defer c.browserSide.Close()
	return c.Stop()
}

// Log is all that it has written, over every start.
func (c *Container) Log() string {
	log, _ := os.ReadFile(filepath.Join(c.dir, "log"))
	return string(log)
}

// Manager is the manager's process id, or 0.
func (c *Container) Manager() int { return childOf(childOf(c.s6.Process.Pid)) } // by way of s6-supervise

// Server is the server's process id, or 0.
func (c *Container) Server() int { return childOf(c.Manager()) }

func childOf(parent int) int {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		// After the name in brackets come the state and the parent.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if parent != 0 && len(fields) > 1 && fields[0] != "Z" && fields[1] == strconv.Itoa(parent) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			return pid
		}
	}
	return 0
}
