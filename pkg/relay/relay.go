// Package relay keeps a reverse proxy from cutting its replies short.
//
// Go's server closes a request's body once the reply has begun. If the proxy has
// not yet read that body to its end, it takes this for a failure and drops the
// connection that the reply is still arriving on.
package relay

import (
	"bytes"
	"io"
	"net/http"
)

// maxBody is the most that Home Assistant's ingress passes on.
const maxBody = 16 << 20

// Whole reads each request's body before the proxy is given it.
func Whole(proxy http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			http.Error(w, "The request is incomplete, or over 16 MiB.", http.StatusBadRequest)
			return
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
}
