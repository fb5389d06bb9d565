package settings

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

// Hosts is the names by which clients may call us, beyond those that need no listing.
type Hosts interface {
	// Allows takes the name that we were called by, or that of the page which called.
	Allows(host string, asPage bool) bool
	List() []string
	Set(ctx context.Context, host string, allowed bool) error
}

// hostName is ASCII alone, so that no name can pass for another.
var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

type failureRow struct {
	journal.Entry
	When string
	// Host is set if a name was refused that could be allowed.
	Host, Key string
	Allowed   bool
}

const pageRefused = "origin_not_allowed"

func refusalKey(e journal.Entry) string {
	return map[bool]string{true: "hosts.refused_page", false: "hosts.refused"}[e.Outcome == pageRefused]
}

func (p *Pages) failures(ctx context.Context) (rows []failureRow, err error) {
	entries, err := p.Journal.FailedSignIns(ctx)
	for _, e := range entries {
		row := failureRow{Entry: e, When: p.Time(ctx, e.At)}
		if hostName.MatchString(e.Tool) {
			row.Host, row.Allowed = e.Tool, p.Hosts.Allows(e.Tool, e.Outcome == pageRefused)
			row.Key = refusalKey(e)
		}
		rows = append(rows, row)
	}
	return rows, err
}

func (p *Pages) changeHosts(w http.ResponseWriter, r *http.Request) {
	host, allow := cmp.Or(edge.HostOf(strings.TrimSpace(r.PostFormValue("allow"))), r.PostFormValue("remove")), !r.PostForm.Has("remove")
	if allow && !hostName.MatchString(host) {
		p.renderConnect(w, r, http.StatusUnprocessableEntity, p.blankForm(r), map[string]string{"host": "hosts.wrong"})
		return
	}
	err := p.Hosts.Set(r.Context(), host, allow)
	switch {
	case err != nil && p.Manager == nil:
		p.fail(w, r, err)
	case !awaitSettings(func() bool { return slices.Contains(p.Hosts.List(), host) == allow }) && err != nil:
		p.frame.Problem(w, r, http.StatusConflict, control.NoticeOf(err))
	default:
		p.record(r, journal.Entry{Tool: map[bool]string{true: "allow_host", false: "remove_host"}[allow], Targets: host})
		frame.Go(w, "connect?saved#hosts")
	}
}

// awaitSettings is needed because the manager sends new settings apart from its answer.
func awaitSettings(arrived func() bool) bool {
	for deadline := time.Now().Add(coreWait); !arrived(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
