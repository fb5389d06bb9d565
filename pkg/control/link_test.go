package control_test

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/control"
)

type manager struct{ readOnly atomic.Bool }

func (m *manager) Status() control.Status {
	return control.Status{Settings: control.Settings{ReadOnly: m.readOnly.Load()}}
}

func (m *manager) Do(_ context.Context, request control.Request) error {
	if request.Op != control.SetOptions {
		return control.Notice{Key: "no", Text: "No."}
	}
	m.readOnly.Store(request.Options["read_only"] == true)
	return nil
}

func TestAnOptionIsInForceWhenItsRequestReturns(t *testing.T) {
	near, far := net.Pipe()
	go control.Serve(t.Context(), near, control.Start{CoreToken: "sesame"}, &manager{}, nil)
	link, err := control.Accept(far)
	require.NoError(t, err)
	assert.Equal(t, "sesame", link.Start.CoreToken)
	var applied atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		link.Listen(func(status control.Status) { applied.Store(status.Settings.ReadOnly) })
	}()

	require.NoError(t, link.Do(t.Context(), control.Request{Op: control.SetOptions, Options: map[string]any{"read_only": true}}))
	assert.True(t, applied.Load())
	assert.Equal(t, control.Notice{Key: "no", Text: "No."}, link.Do(t.Context(), control.Request{Op: control.Install}))
	require.NoError(t, near.Close())
	<-ended
}

// Every later server must read this line, as the first manager sent it, and must ignore what it does not know.
func TestTheFirstContractOnTheWire(t *testing.T) {
	line := `{"start":{"contract":1,"core_url":"http://supervisor/core","core_token":"t","data_dir":"/data/server","form_key":"a2V5","later":1,` +
		`"status":{"settings":{"public_url":"","allowed_hosts":["a"],"lan_urls":["http://b:1"],"read_only":true,"log_level":"info"},"updates":{"channel":"dev"}}}}`
	link, err := control.Accept(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(line), io.Discard})
	require.NoError(t, err)
	assert.Equal(t, control.Start{
		Contract: 1, CoreURL: "http://supervisor/core", CoreToken: "t", DataDir: "/data/server", FormKey: []byte("key"),
		Status: control.Status{
			Settings: control.Settings{AllowedHosts: []string{"a"}, LANURLs: []string{"http://b:1"}, ReadOnly: true, LogLevel: "info"},
			Updates:  control.Updates{Channel: "dev"},
		},
	}, link.Start)
}
