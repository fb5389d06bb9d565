package consent

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/hass"
)

func TestOutsidersCannotGetTheAddOnBanned(t *testing.T) {
	var failedLogins atomic.Int32
	core := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		failedLogins.Add(1)
		http.Error(w, `{"error":"invalid_request"}`, http.StatusBadRequest)
	}))
	defer core.Close()
	login, err := hass.NewLogin(core.URL, "")
	require.NoError(t, err)
	h := &HomeAssistant{Proxied: true, known: coreFacts{login: login}, readAt: time.Now().Add(time.Hour)}
	for _, want := range []error{ErrBadCode, ErrBadCode, ErrPaused, ErrPaused} {
		_, err = h.Admin(t.Context(), Trip{}, "made-up")
		require.ErrorIs(t, err, want)
	}
	assert.EqualValues(t, 2, failedLogins.Load())
	_, err = h.Admin(t.Context(), Trip{Arrival: edge.Arrival{LAN: true}}, "made-up")
	assert.ErrorIs(t, err, ErrBadCode, "the LAN still reaches Core")
}
