package consent

import (
	"errors"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/settings/frame"
)

// tries limits failures: each client's, and those of all outsiders together, who may have many addresses.
// The LAN has an allowance of its own, which no outsider can use up.
type tries struct {
	each *edge.Limiter
	all  map[bool]*rate.Limiter
}

func newTries(burst int, every time.Duration, allBurst int, allEvery time.Duration) tries {
	return tries{edge.NewLimiter(burst, every), map[bool]*rate.Limiter{true: rate.NewLimiter(rate.Every(allEvery), allBurst), false: rate.NewLimiter(rate.Every(allEvery), allBurst)}}
}

// take returns what gives the try back, or nil if there is none left.
func (t tries) take(at edge.Arrival) (refund func()) {
	if !t.each.Allow(at.Client) {
		return nil
	}
	if !t.all[at.LAN].Allow() {
		t.each.Refund(at.Client)
		return nil
	}
	return func() {
		t.each.Refund(at.Client)
		t.all[at.LAN].AllowN(time.Now(), -1)
	}
}

// prove runs one try at proving the owner. check names them, or gives a fault, and says whether that counts as a failure.
func (p *Pages) prove(w http.ResponseWriter, r *http.Request, state string, limit tries, check func() (who, fault string, counts bool)) {
	rawQuery, ok := p.unseal(r, state)
	if !ok {
		p.stop(w, r, http.StatusForbidden, "consent.stale")
		return
	}
	// Going back, or reloading, must not spend Home Assistant's code again.
	id := p.sign("ticket", state)
	if p.ticket(r, id) != nil {
		frame.Go(w, "consent?ticket="+id)
		return
	}
	request := p.parse(w, r, rawQuery)
	if request == nil {
		return
	}
	epoch, err := p.Epoch.Now(r.Context())
	status, who, fault := http.StatusTooManyRequests, "", "consent.too_many"
	if err != nil {
		p.Log.Error("A consent could not be begun.", "cause", err)
		status, fault = http.StatusInternalServerError, "frame.internal"
	} else if p.OneTime.Take(r.Context(), r.PostFormValue("passphrase")) {
		who, fault = "by one-time code", ""
	} else if refund := limit.take(edge.From(r.Context())); refund != nil {
		var counts bool
		if who, fault, counts = check(); !counts {
			refund()
		}
		status = http.StatusForbidden
	}
	if fault != "" {
		p.failed(r.Context(), fault)
		p.askForProof(w, r, status, request, rawQuery, fault)
		return
	}
	p.issue(r, id, request, who, epoch)
	frame.Go(w, "consent?ticket="+id)
}

func (p *Pages) takePassphrase(w http.ResponseWriter, r *http.Request) {
	if isCrossSite(r) {
		p.stop(w, r, http.StatusForbidden, "consent.stale")
		return
	}
	p.prove(w, r, r.PostFormValue("state"), p.guesses, func() (string, string, bool) {
		switch matches, err := p.Passphrase.Matches(r.Context(), r.PostFormValue("passphrase")); {
		case err != nil:
			p.Log.Error("The passphrase could not be checked.", "cause", err)
			return "", "frame.internal", false
		case !matches:
			return "", "consent.wrong_passphrase", true
		}
		return "by passphrase", "", false
	})
}

func (p *Pages) takeCode(w http.ResponseWriter, r *http.Request) {
	state, code := r.FormValue("state"), r.FormValue("code")
	p.prove(w, r, state, p.codes, func() (string, string, bool) {
		if code == "" {
			return "", "consent.bad_code", false
		}
		switch user, err := p.HomeAssistant.Admin(r.Context(), p.tripOf(r, state), code); {
		case errors.Is(err, ErrNotAdmin):
			return "", "consent.not_admin", false
		case errors.Is(err, ErrPaused):
			return "", "consent.paused", false
		case errors.Is(err, ErrBadCode):
			return "", "consent.bad_code", true
		case err != nil:
			p.Log.Warn("A sign-in with Home Assistant could not be checked.", "cause", err)
			return "", "frame.cannot_check", false
		default:
			return user.Name, "", false
		}
	})
}
