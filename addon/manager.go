// Package addon is the manager: the process that s6 runs. It holds the ports and
// the Supervisor's token, keeps an unprivileged server running, and updates it.
// Whatever happens to a server, the manager stays up to say so.
package addon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/addon/channel"
	"hearthgate/addon/lifecycle"
	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/hass"
	"hearthgate/supervisor"
)

// Config is what the manager is started with.
type Config struct {
	DataDir       string
	SupervisorURL string
	Token         string
	Listen        string
	IngressListen string
	IngressPeer   netip.Addr
	// Executable is the bundled build.
	Executable string
	Output     io.Writer
}

type manager struct {
	host       atomic.Pointer[control.Host]
	supervisor *supervisor.Client
	core       *hass.Client
	options    *optionStore
	keeper     *lifecycle.Keeper
	installer  *channel.Installer
	presence   *presence
	log        *slog.Logger
	uninstall  chan struct{}
}

// Run manages the add-on until ctx ends. By the time it returns, the server has stopped and the ports are free.
func Run(ctx context.Context, config Config) (err error) {
	if config.DataDir, err = filepath.Abs(config.DataDir); err != nil {
		return err
	}
	port, err := lifecycle.OpenPort(config.Listen)
	if err != nil {
		return fmt.Errorf("listen for clients: %w", err)
	}
	defer port.Close()
	ingress, err := new(net.ListenConfig).Listen(ctx, "tcp", config.IngressListen)
	if err != nil {
		return fmt.Errorf("listen for ingress: %w", err)
	}
	defer ingress.Close()
	formKey := []byte(rand.Text())
	m, err := newManager(config, port, formKey)
	if err != nil {
		return err
	}
	m.log.Info("The manager is starting.", "version", buildinfo.Version, "commit", buildinfo.Commit())

	ctx, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	workers.Go(func() { m.serveIngress(ctx, ingress, config.IngressPeer, formKey) })
	workers.Go(func() { m.core.Run(ctx, m.presence) })
	workers.Go(func() { m.uninstallWhenAsked(ctx) })
	// Updates wait for the first start, so that a slow feed never delays it.
	return m.keeper.Run(ctx, func() { workers.Go(func() { m.installer.Run(ctx) }) })
}

func newManager(config Config, port *lifecycle.Port, formKey []byte) (*manager, error) {
	level := new(slog.LevelVar)
	m := &manager{
		supervisor: supervisor.NewClient(config.SupervisorURL, config.Token),
		log:        redact.NewLogger(config.Output, level),
		uninstall:  make(chan struct{}, 1),
	}
	endpoint, err := hass.ParseEndpoint(m.supervisor.CoreURL())
	if err != nil {
		return nil, fmt.Errorf("the Supervisor's address: %w", err)
	}
	m.core = hass.NewClient(hass.Options{Endpoint: endpoint, Token: config.Token})
	m.options = &optionStore{supervisor: m.supervisor, level: level, changed: m.changed}

	user, err := prepareData(config.DataDir)
	if err != nil {
		// The server will fail to start for the same reason, and the page will show it.
		m.log.Error("The data directory could not be prepared.", "cause", err)
	}
	shelf, err := channel.OpenShelf(config.DataDir, channel.Build{Manifest: channel.Manifest{Version: buildinfo.Version}, Path: config.Executable}, m.log)
	if err != nil {
		return nil, err
	}
	m.presence = &presence{manager: m, shelf: shelf, changed: make(chan struct{}, 1)}
	m.keeper = lifecycle.NewKeeper(lifecycle.Config{
		Shelf: shelf, Port: port, Manager: m, Prepare: m.prepare, CoreUp: m.presence.connected.Load, User: user,
		Start:  control.Start{CoreURL: m.supervisor.CoreURL(), CoreToken: config.Token, DataDir: filepath.Join(config.DataDir, control.ServerDir), FormKey: formKey},
		Timing: lifecycle.DefaultTiming, Changed: m.changed, Output: config.Output, Log: m.log,
	})
	m.installer = &channel.Installer{Shelf: shelf, Runner: m.keeper, Client: http.DefaultClient, Policy: m.prepare, Changed: m.changed, Log: m.log}
	return m, nil
}

// prepare reads the options afresh, and is the gate on Core's version.
func (m *manager) prepare(ctx context.Context) (channel.Policy, error) {
	if err := m.options.refresh(ctx); err != nil {
		return channel.Policy{}, catalogue.Notice("supervisor.failed", err.Error())
	}
	policy := m.options.policy()
	return policy, channel.CheckCore(policy.Core, channel.MinCore)
}

func (m *manager) changed() {
	m.keeper.Push()
	m.presence.nudge()
}

// Status puts together what the options, the keeper and the installer know.
func (m *manager) Status() control.Status {
	state, policy, updates := m.keeper.State(), m.options.policy(), m.installer.Status()
	updates.Channel, updates.AutoUpdate, updates.Bundled = policy.Channel, policy.AutoUpdate, buildinfo.Version
	updates.Offer, updates.Previous = m.installer.Choices(state.Build)
	if state.Pages != nil {
		updates.Running = state.Build.Version
		if state.Reported != state.Build.Version {
			updates.Warnings = append(slices.Clip(updates.Warnings), catalogue.Notice("start.differs", state.Build.Version, state.Reported))
		}
	}
	if state.Failure != nil && (state.Failure.Down || updates.Failure == nil) {
		updates.Failure = state.Failure
	}
	return control.Status{Settings: m.options.settings(), Updates: updates, Host: m.host.Load()}
}

// Do carries out a request from the server, the recovery page or the update entity.
func (m *manager) Do(ctx context.Context, request control.Request) error {
	switch request.Op {
	case control.Check, control.Install, control.RollBack:
		return m.installer.Ask(request.Op)
	case control.SetOptions:
		if err := m.options.change(ctx, request.Options); err != nil {
			return err
		}
		return m.installer.Ask(control.Check)
	case control.ReadHost:
		return m.readHost(ctx)
	case control.Revoke:
		if err := m.presence.withdraw(ctx); err != nil {
			return err
		}
		select {
		case m.uninstall <- struct{}{}:
		default:
		}
		return nil
	}
	return errors.New("this add-on is too old for that: update it")
}

// uninstallWhenAsked is apart from the request, because the Supervisor answers only after it has stopped us.
func (m *manager) uninstallWhenAsked(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.uninstall:
		}
		time.Sleep(time.Second) // for the page that says so to load
		if err := m.supervisor.Uninstall(ctx); err != nil && ctx.Err() == nil {
			m.log.Error("All is cleaned up, but the add-on was not uninstalled. Do that in Home Assistant.", "cause", err)
		}
	}
}
