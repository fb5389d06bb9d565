package hass_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/hass"
	"hearthgate/pkg/simhome"
)

// log is a Follower that reports nil for each connection, and the error for each loss.
type log chan error

func (l log) Lost(err error) { l <- err }

func (l log) Follow(ctx context.Context, conn *hass.Conn) error {
	l <- nil
	select {
	case <-conn.Done():
	case <-ctx.Done():
	}
	return conn.Err()
}

func follow(t *testing.T, client *hass.Client) log {
	t.Helper()
	events, done := make(log, 100), make(chan struct{})
	go func() {
		defer close(done)
		client.Run(t.Context(), events)
	}()
	t.Cleanup(func() { <-done })
	return events
}

func TestTheClientReconnectsUnaided(t *testing.T) {
	core := listen(t)
	client := newClient(t, core.URL, core.Token, hass.Timing{})
	events := follow(t, client)
	require.NoError(t, <-events)

	core.SetFaults(simhome.Faults{Status: http.StatusBadGateway})
	core.Drop()
	require.ErrorIs(t, <-events, hass.ErrLost)
	require.ErrorIs(t, <-events, hass.ErrGateway)
	core.SetFaults(simhome.Faults{})
	for err := range events {
		if err == nil {
			break
		}
	}
	assert.NoError(t, client.Write(t.Context(), turnOn, nil))
}

func TestCallersCannotHurryARejectedTokenIntoABan(t *testing.T) {
	client := newClient(t, listen(t).URL, "wrong", hass.Timing{})
	events := follow(t, client)
	require.ErrorIs(t, <-events, hass.ErrBadToken)
	for range 10 {
		client.Hurry()
		time.Sleep(50 * time.Millisecond)
	}
	assert.Empty(t, events)
}
