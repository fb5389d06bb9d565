package solaredge

import (
	"log/slog"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/solaredge/solaredgetest"
	"hearthgate/pkg/store"
)

func connected(t *testing.T, cloud *solaredgetest.Server) *Client {
	t.Helper()
	dir := t.TempDir()
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	vault, err := store.OpenVault(dir)
	require.NoError(t, err)
	c, err := New(t.Context(), Options{DB: db, Vault: vault, Log: slog.New(slog.DiscardHandler), Address: cloud.URL})
	require.NoError(t, err)
	require.NoError(t, c.SetApp(t.Context(), App{solaredgetest.AppID, solaredgetest.Secret, "http://localhost:9584" + CallbackPath}))
	link, err := c.Begin()
	require.NoError(t, err)
	require.NoError(t, c.Finish(t.Context(), cloud.Consent(link).Query(), false))
	return c
}

func answering(cloud *solaredgetest.Server, status int, body string, header ...string) {
	cloud.With(func() {
		cloud.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			if len(header) > 0 {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
			return true
		}
	})
}

func TestWindowsAreSplitWithNoPeriodLostOrTwice(t *testing.T) {
	for _, place := range []string{"Europe/Paris", "Asia/Kolkata"} {
		zone, err := time.LoadLocation(place)
		require.NoError(t, err)
		from := time.Date(2026, 10, 24, 0, 0, 0, 0, zone)
		to := from.AddDate(0, 0, 2)
		for resolution, step := range map[string]time.Duration{"QUARTER_HOUR": quarter, "HOUR": time.Hour} {
			c := connected(t, solaredgetest.New(t))
			for range 2 { // a repeat would pass the limit for a minute, if it were not cached
				s, err := c.History(t.Context(), "energy", resolution, from, to)
				require.NoError(t, err)
				require.Len(t, s.Points, int(to.Sub(from)/step))
				for i, p := range s.Points {
					assert.True(t, p.At.Equal(from.Add(time.Duration(i)*step)))
					assert.InDelta(t, 2*step.Hours(), *p.Value, 1e-9)
				}
			}
		}
	}
}

func TestEachRefusalHasItsOwnErrorAndNoneOfSolarEdgesWords(t *testing.T) {
	for status, code := range map[int]fault.Code{
		200: fault.Failed, 302: fault.Unavailable, 400: fault.Failed, 401: fault.Unavailable, 403: fault.Forbidden, 404: fault.NotFound, 429: fault.RateLimited, 503: fault.Unavailable,
	} {
		cloud := solaredgetest.New(t)
		c := connected(t, cloud)
		answering(cloud, status, solaredgetest.Address)
		_, err := c.Alerts(t.Context())
		require.Error(t, err)
		assert.Equal(t, code, fault.From(err).Code, status)
		assert.NotContains(t, err.Error(), solaredgetest.Address)
	}
}

func TestARetryAfterHoldsAcrossARestart(t *testing.T) {
	cloud := solaredgetest.New(t)
	c := connected(t, cloud)
	answering(cloud, http.StatusTooManyRequests, "", "Retry-After", "3600")
	_, err := c.Alerts(t.Context())
	assert.True(t, fault.Is(err, fault.RateLimited))
	c, err = New(t.Context(), c.Options)
	require.NoError(t, err)
	_, err = c.Alerts(t.Context())
	assert.True(t, fault.Is(err, fault.RateLimited))
	assert.Equal(t, 2, c.Status().Calls, "the consent, and the one that was refused")
}

func TestATokenRouteThatTakesOnlyJSONWorks(t *testing.T) {
	cloud := solaredgetest.New(t)
	cloud.OnlyJSON = true
	c := connected(t, cloud)
	cloud.Expire()
	_, err := c.Alerts(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 5, c.Status().Calls, "only the consent tries a form")
}

func TestNoRefreshTokenIsSpentWhileTheDiskFails(t *testing.T) {
	cloud := solaredgetest.New(t)
	c := connected(t, cloud)
	c.account.Expires = time.Now().Add(-time.Hour)
	require.NoError(t, c.DB.Close())
	_, err := c.Alerts(t.Context())
	assert.True(t, fault.Is(err, fault.Unavailable))
	cloud.With(func() { assert.Len(t, cloud.Calls, 1) })
}

func TestNoRunOfCallsPassesTheFreeQuota(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 11)) //nolint:gosec // seeded
	var l ledger
	var made []time.Time
	for now, end := time.Unix(0, 0), time.Unix(0, 0).Add(70*day); now.Before(end); {
		if purpose := []Purpose{ForClient, ForBridge, forTokens}[random.IntN(3)]; l.allows(purpose, now) == nil {
			l.add(purpose, now)
			made = append(made, now)
		}
		now = now.Add(time.Duration(random.IntN(map[bool]int{true: 6 * 3600, false: 4}[random.IntN(30) == 0])) * time.Second)
	}
	require.Greater(t, len(made), 3000)
	for i, at := range made {
		require.True(t, i < 10 || at.Sub(made[i-10]) > time.Minute)
		require.True(t, i < MonthlyCalls || at.Sub(made[i-MonthlyCalls]) > month)
	}
}

func TestAnOutageOrAWrongSecretCostsNeitherTheBudgetNorTheSignIn(t *testing.T) {
	cloud := solaredgetest.New(t)
	c := connected(t, cloud)
	app := c.account.App
	c.account.Expires = time.Now().Add(-time.Hour)
	answering(cloud, http.StatusServiceUnavailable, "")
	for range 5 {
		_, err := c.Alerts(t.Context())
		assert.True(t, fault.Is(err, fault.Unavailable))
	}
	assert.Equal(t, 2, c.Status().Calls)

	cloud.With(func() { cloud.Intercept = nil })
	require.NoError(t, c.SetApp(t.Context(), App{app.ID, "mistyped", app.Redirect}))
	_, err := c.Alerts(t.Context())
	require.ErrorIs(t, err, errWrongApp)
	require.NoError(t, c.SetApp(t.Context(), app))
	_, err = c.Alerts(t.Context())
	assert.NoError(t, err)
}
