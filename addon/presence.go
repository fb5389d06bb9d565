package addon

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/addon/channel"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/hass"
)

const (
	coreTimeout = 30 * time.Second
	coreRetry   = 10 * time.Second
)

// presence is what the add-on shows inside Home Assistant: the update entity and
// notifications. Core forgets most of it when it restarts, so each connection says it all again.
type presence struct {
	manager   *manager
	shelf     *channel.Shelf
	changed   chan struct{}
	connected atomic.Bool

	mu        sync.Mutex
	withdrawn bool
	language  catalogue.Language
	said      map[string]string // on this connection, by subject
}

func (p *presence) nudge() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Lost is part of hass.Follower. The server logs outages.
func (p *presence) Lost(error) {}

// Follow is part of hass.Follower.
func (p *presence) Follow(ctx context.Context, conn *hass.Conn) error {
	if err := p.greet(ctx, conn); err != nil {
		return err
	}
	p.connected.Store(true)
	defer p.connected.Store(false)
	for lastProblem := ""; ; {
		var retry <-chan time.Time
		if err := p.show(ctx); err != nil && conn.Err() == nil && ctx.Err() == nil {
			if retry = time.After(coreRetry); err.Error() != lastProblem {
				lastProblem = err.Error()
				p.manager.log.Warn("The update entity or a notification could not be set.", "cause", err)
			}
		}
		select {
		case <-p.changed:
		case <-retry:
		case <-conn.Done():
			return conn.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *presence) greet(ctx context.Context, conn *hass.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, coreTimeout)
	defer cancel()
	var config struct {
		Language string `json:"language"`
		Internal string `json:"internal_url"`
		External string `json:"external_url"`
		Version  string `json:"version"`
	}
	if err := conn.Query(ctx, hass.Command{"type": "get_config"}, &config); err != nil {
		return err
	}
	m := p.manager
	m.options.setCoreURLs(config.Internal, config.External)
	p.mu.Lock()
	p.language, p.said = catalogue.Match(config.Language), map[string]string{}
	p.mu.Unlock()
	if known := m.options.policy().Core; known != "" && known != config.Version {
		// Core was updated, which may open the gate or release a build that was held.
		m.keeper.Retry()
		_ = m.installer.Ask(control.Check) // a check is never refused
	}

	// Anyone may be able to fire this, so it means "the channel's latest" and nothing in it is read.
	return conn.Subscribe(ctx, hass.Command{"type": "subscribe_events", "event_type": installEvent}, func(json.RawMessage) {
		if err := m.installer.Ask(control.Install); err != nil {
			m.log.Info("Install was pressed, and not acted on.", "reason", err)
		}
	})
}

func (p *presence) show(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, coreTimeout)
	defer cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.withdrawn || !p.manager.options.facts().loaded {
		return nil
	}
	updates := p.manager.Status().Updates
	return errors.Join(p.showEntity(ctx, updates), p.showFailure(ctx, updates.Failure), p.welcome(ctx, updates))
}

// say calls send unless this connection was last told the same of the subject.
func (p *presence) say(subject string, content any, send func() error) error {
	encoded, err := json.Marshal(content)
	if err != nil || p.said[subject] == string(encoded) {
		return err
	}
	if err := send(); err != nil {
		return err
	}
	p.said[subject] = string(encoded)
	return nil
}

// withdraw removes all that we made in Core, and makes no more. It is harmless to repeat.
func (p *presence) withdraw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, coreTimeout)
	defer cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	err := errors.Join(p.removeEntity(ctx), p.dismiss(ctx, failureID), p.dismiss(ctx, welcomeID))
	p.withdrawn = err == nil
	clear(p.said)
	return err
}
