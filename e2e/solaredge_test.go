//go:build e2e

package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/solaredge/solaredgetest"
)

// site is a server of the test's own, set up for a stand-in of SolarEdge.
type site struct {
	*hearthgate
	*mcptest.Client
	cloud *solaredgetest.Server
	dir   string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{cloud: solaredgetest.New(t), dir: t.TempDir()}
	s.start(t)
	s.setApp(t)
	return s
}

func (s *site) setApp(t *testing.T) {
	t.Helper()
	redirect := strings.TrimSuffix(s.url, "/mcp") + solaredge.CallbackPath
	require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "solaredge", "app_id", solaredgetest.AppID, "app_secret", solaredgetest.Secret, "redirect", redirect).Status)
}

func (s *site) start(t *testing.T) {
	t.Helper()
	s.hearthgate = startOwn(t, s.dir, "--solaredge-url", s.cloud.URL)
	s.Client = s.connectAs(t, s.token)
}

func (s *site) consent(t *testing.T) {
	t.Helper()
	back := s.cloud.Consent(s.OK("begin_solaredge_authorization", `{}`).Get("authorization_url").Str)
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} { // a link works once
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, back.String(), nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, status, response.StatusCode)
	}
}

func (s *site) assertNothingPlanted(t *testing.T, text string) {
	t.Helper()
	for _, planted := range []string{"planted", solaredgetest.Site, solaredgetest.Serial, solaredgetest.Address} {
		assert.NotContains(t, text, planted)
	}
}

func TestSolarEdgeIsConnectedAndReadWithNothingPrivateComingOut(t *testing.T) {
	s := newSite(t)
	reads := []string{"get_solaredge_site_overview", "get_solaredge_energy_history", "get_solaredge_power_history", "get_solaredge_device_telemetry", "get_solaredge_site_alerts"}
	for _, tool := range reads {
		s.Fails(tool, `{}`, fault.Unavailable, "not connected")
	}
	s.Fails("get_solaredge_connection_status", `{"site":1}`, fault.InvalidArgument)
	s.consent(t)
	s.Fails("begin_solaredge_authorization", `{}`, fault.Conflict)

	overview, devices, alerts := s.OK(reads[0], `{}`), s.OK(reads[3], `{}`), s.OK(reads[4], `{}`)
	assert.Equal(t, `[18.01,20.41,null]`, overview.Get("[solar_kwh.total,used_kwh.total,used_kwh.from_solar]").Raw)
	assert.Equal(t, `["inverter 1","power",2000,"W"]`, devices.Get("latest.0.[0,1,2,3]").Raw)
	assert.Equal(t, `["NO_COMMUNICATION",7]`, alerts.Get("alerts.0.[0,2]").Raw)
	assert.Equal(t, `[2000,"W",4]`, s.OK(reads[2], `{"hours":1}`).Get("[peak,unit,rows.#]").Raw)
	s.Fails(reads[2], `{"hours":168}`, fault.RateLimited, "budget")

	before := s.OK("get_solaredge_connection_status", `{}`).Get("[state,calls_in_31_days]").Raw
	assert.Equal(t, `["connected",9]`, before)
	s.assertNothingPlanted(t, overview.Raw+devices.Raw+alerts.Raw+s.log()+s.owner.Get(t.Context(), "energy").HTML+s.owner.Get(t.Context(), "activity").HTML)
	s.kill()
	require.NoError(t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			stored, _ := os.ReadFile(path)
			assert.NotContains(t, string(stored), "planted", path)
		}
		return err
	}))
	s.start(t)
	assert.Equal(t, before, s.OK("get_solaredge_connection_status", `{}`).Get("[state,calls_in_31_days]").Raw)
}

func TestAKillDuringARotationLosesNoSignInThatCouldBeKept(t *testing.T) {
	for moment, isKept := range map[string]bool{"before it takes effect": true, "before its answer": false, "at the first use": true} {
		t.Run(moment, func(t *testing.T) {
			s := newSite(t)
			s.consent(t)
			s.cloud.Expire()
			killed, rotated := make(chan struct{}), false
			s.cloud.With(func() {
				s.cloud.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
					if isRotation := r.Method == http.MethodPost; !rotated && (!isRotation || moment == "at the first use") {
						rotated = isRotation
						return false
					}
					if moment == "before its answer" {
						s.cloud.Answer(w.Header(), r)
					}
					s.kill()
					s.cloud.Intercept = nil
					close(killed)
					return true
				}
			})
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_solaredge_site_alerts"}}`))
			require.NoError(t, err)
			request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			if response, err := http.DefaultClient.Do(request); err == nil {
				require.NoError(t, response.Body.Close())
			}
			receive(t, killed)

			if s.start(t); !isKept { // SolarEdge has spent the old token, and the new one never arrived
				s.Fails("get_solaredge_site_alerts", `{}`, fault.Unavailable, "no longer accepts")
				s.setApp(t) // the port is another
				s.consent(t)
			}
			assert.Len(t, s.OK("get_solaredge_site_alerts", `{}`).Get("alerts").Array(), 1)
		})
	}
}

func TestTheBridgePublishesSolarEdgesQuarterHours(t *testing.T) {
	solarHome(t) // whose samples are newer, and must not pass for SolarEdge's
	s := newSite(t)
	eventually(t, "the dashboard is read", func() bool { return s.OK("list_export_events", `{}`).Get("events.#").Int() == 1 })
	useDashboard(t, nil)
	s.consent(t)
	from := time.Now().Add(-3 * time.Hour).Truncate(time.Hour)
	s.cloud.With(func() {
		s.cloud.Export = func(at time.Time) float64 {
			return map[bool]float64{true: 1500}[!at.Before(from) && at.Sub(from) < time.Hour]
		}
	})
	require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "bridge", "provider", "solaredge").Status)
	const prefix = "sensor.hearthgate_solar_"
	eventually(t, "they are published", func() bool { return hasState(t, prefix+"battery_state_of_energy_pct") })
	assert.Equal(t, []string{"2000", "24", "1.5", "1600"},
		[]string{stateOf(t, prefix+"production_power_w"), stateOf(t, prefix+"production_energy_kwh"), stateOf(t, prefix+"grid_export_energy_kwh"), stateOf(t, prefix+"consumption_power_w")})
	s.assertNothingPlanted(t, coreGet(t, "/api/states").Get(`#(entity_id%"sensor.hearthgate_solar_*")#`).Raw)
	assert.EqualValues(t, 1, s.OK("list_export_events", `{}`).Get("events.#").Int(), "the same hours are not counted twice")
	assert.EqualValues(t, 2000, s.OK("get_solar_power_flow", `{}`).Get("production_w").Num)

	assert.EqualValues(t, 48, s.OK("get_solaredge_energy_history", `{"days":2}`).Get("rows.0.1").Num)

	s.cloud.With(func() { s.cloud.Calls = nil })
	require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "bridge", "provider", "off").Status)
	require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "solaredge", "op", "forget").Status)
	s.cloud.With(func() { assert.Equal(t, []string{"/v2/oauth2/revoke-token OK"}, s.cloud.Calls) })
	assert.False(t, hasState(t, prefix+"production_power_w"))
}

func TestExportsAreFoundAtSolarEdgeAndASiteNeedsNoBattery(t *testing.T) {
	for _, hasBattery := range []bool{true, false} {
		s, from := newSite(t), time.Now().Add(-3*time.Hour).Truncate(time.Hour)
		s.consent(t)
		s.cloud.With(func() {
			s.cloud.Export = func(at time.Time) float64 {
				return map[bool]float64{true: 1500}[!at.Before(from) && at.Sub(from) < time.Hour]
			}
			s.cloud.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				refuses := !hasBattery && strings.Contains(r.URL.Path, "storage")
				if refuses {
					w.WriteHeader(http.StatusNotFound)
				}
				return refuses
			}
		})
		require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "bridge", "provider", "solaredge").Status)
		eventually(t, "it has polled", func() bool { return hasState(t, "sensor.hearthgate_solar_battery_state_of_energy_pct") })
		assert.EqualValues(t, 2000, s.OK("get_solar_power_flow", `{}`).Get("production_w").Num)
		assert.Equal(t, map[bool]string{true: `[["export-with-headroom",1.5]]`, false: `[]`}[hasBattery], s.OK("list_export_events", `{}`).Get("events.#.[2,3]").Raw)
		require.Equal(t, http.StatusOK, s.owner.Post(t.Context(), "bridge", "provider", "off").Status)
		s.stop()
	}
}
