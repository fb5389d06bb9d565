package hass_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
)

func TestREST(t *testing.T) {
	var cutPosts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/core/api/echo":
			assert.Equal(t, "Bearer token", request.Header.Get("Authorization"))
			_, _ = io.Copy(w, request.Body)
		case "/core/api/bad":
			http.Error(w, `{"message":"Message malformed"}`, http.StatusBadRequest)
		case "/core/api/away":
			w.WriteHeader(http.StatusBadGateway)
		case "/core/api/moved":
			http.Redirect(w, request, "/core/api/echo", http.StatusTemporaryRedirect)
		case "/core/api/cut":
			if request.Method == http.MethodPost {
				cutPosts.Add(1)
			}
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, request)
		}
	}))
	client := newClient(t, server.URL+"/core", "token", hass.Timing{})

	var echoed map[string]int
	require.NoError(t, client.REST(t.Context(), http.MethodPost, "/echo", map[string]int{"a": 1}, &echoed))
	assert.Equal(t, map[string]int{"a": 1}, echoed)
	require.ErrorContains(t, client.REST(t.Context(), http.MethodPost, "/bad", nil, nil), "Message malformed")

	for _, c := range []struct {
		method, path string
		want         fault.Code
	}{
		{http.MethodPost, "/cut", fault.OutcomeUnknown},
		{http.MethodGet, "/cut", fault.Unavailable},
		{http.MethodGet, "/none", fault.NotFound},
		{http.MethodPost, "/bad", fault.InvalidArgument},
		{http.MethodGet, "/away", fault.Unavailable},
		{http.MethodPost, "/away", fault.OutcomeUnknown},
		{http.MethodGet, "/moved", fault.Failed},
	} {
		assert.Equal(t, c.want, fault.From(client.REST(t.Context(), c.method, c.path, nil, nil)).Code, "%s %s", c.method, c.path)
	}
	assert.EqualValues(t, 1, cutPosts.Load())

	server.Close()
	assert.ErrorIs(t, newClient(t, server.URL, "token", hass.Timing{}).REST(t.Context(), http.MethodPost, "/echo", nil, nil), hass.ErrUnreachable)
}
