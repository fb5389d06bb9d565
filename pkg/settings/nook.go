package settings

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/control"
)

// A browser sends a cookie to every port of a host, and so to any client that listens on this machine for its
// sign-in. Standalone, each proof therefore gets a path of its own, which only that browser knows, and its cookie is kept to that.

var nookPath = regexp.MustCompile(`^/b/[A-Z2-7]{26}/`)

// inNook serves the pages under any such path, as ingress does under its own.
func inNook(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		prefix := strings.TrimSuffix(nookPath.FindString(r.URL.Path), "/")
		r.Header.Set(control.PrefixHeader, prefix)
		http.StripPrefix(prefix, pages).ServeHTTP(w, r)
	})
}

// handOver gives the browser its proof, and says where a page now is.
func (p *Pages) handOver(w http.ResponseWriter, r *http.Request, proof, page string) string {
	// A script's jar of cookies does not wander to other ports.
	if p.Manager == nil && strings.Contains(r.Header.Get("Accept"), "text/html") {
		// Always a new one, or a link could choose it.
		nook, up := "b/"+rand.Text()[:26], map[bool]string{false: "../../"}[r.Header.Get(control.PrefixHeader) == ""]
		r.Header.Set(control.PrefixHeader, "/"+nook)
		page = up + nook + "/" + page
	}
	setCookie(w, r, proofCookie, proof, auth.ProofLife, http.SameSiteStrictMode)
	return page
}
