package settings_test

import (
	"encoding/csv"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/control"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/pkg/simhome"
)

func TestTheOverviewTellsWhatIsWrongAndChartsTheLastDay(t *testing.T) {
	rig, browser := signedIn(t)
	overview := func() string { return browser.Get(t.Context(), "overview").Text() }
	assert.Contains(t, overview(), address)
	assert.NotContains(t, overview(), "Needs your attention")

	for _, age := range []time.Duration{2 * time.Hour, 2 * time.Hour, 22 * time.Hour, 25 * time.Hour} {
		rig.Server.Journal.Add(journal.Entry{Kind: journal.Read, At: time.Now().Add(-age)})
	}
	rig.Done("turn_on", `{"entity_id":"light.hall"}`)
	rig.Try("run_script", `{"entity_id":"Welcome Home"}`)
	rig.Rule(func(rules *guard.Rules) { rules.ReadOnly = true })
	assert.Regexp(t, `(?s)wait for your approval: 1.*Read-only is on.*reads 3, changes 1, refused or held 1`, overview())
	assert.Equal(t, 2, strings.Count(overview(), `<rect class="read"`))

	rig.Home.SetFaults(simhome.Faults{Status: http.StatusBadGateway})
	rig.Home.Drop()
	mcptest.Until(t, "the outage shows", func() bool { return strings.Contains(overview(), "Home Assistant is not answering") })
}

func TestARefusedHostIsAllowedWithOnePressAndStaysSo(t *testing.T) {
	dir := t.TempDir()
	for _, round := range []string{"allow", "remove"} {
		t.Run(round, func(t *testing.T) {
			rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.DataDir, o.LANURLs = dir, []string{"http://home.local:9584"} }})
			link, err := rig.Server.PagePath()
			require.NoError(t, err)
			browser := pagetest.New(rig.PagesURL + "/")
			browser.Get(t.Context(), link[1:])
			isRefused := func() bool {
				return oauthtest.NewAgent(t).Do(http.MethodPost, rig.URL+"/mcp", "", "", "Host", "NAS.example.com:9584").Status == http.StatusForbidden
			}
			require.Equal(t, round == "allow", isRefused())
			browser.Post(t.Context(), "hosts", round, browser.Get(t.Context(), "connect").Find(`name="`+round+`" value="([^"]+)"`))
			assert.Equal(t, round == "remove", isRefused())
			for _, host := range []string{"*.example.com", "exаmple.com", "a b", ""} {
				assert.Equal(t, http.StatusUnprocessableEntity, browser.Post(t.Context(), "hosts", "allow", host).Status, host)
			}
		})
	}
}

func TestActivityIsFilteredPagedAndExportedAsText(t *testing.T) {
	rig, browser := signedIn(t)
	const count = 2100
	for i := range count {
		rig.Server.Journal.Add(journal.Entry{Kind: journal.Write, Client: `=HYPERLINK("x")`, Tool: "turn_on", Targets: " @ä;+1,\n-" + strconv.Itoa(i) + "%"})
	}
	rig.OK("get_state", `{"entity_id":"light.hall"}`)
	export := func(query string) [][]string {
		page := browser.Get(t.Context(), "activity.csv?"+query)
		assert.Contains(t, page.Header.Get("Content-Disposition"), "attachment")
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(page.HTML, "\uFEFF"))).ReadAll()
		require.NoError(t, err)
		return rows[1:]
	}
	rows := export("kind=write")
	require.Len(t, rows, count)
	assert.Equal(t, []string{"write", `'=HYPERLINK("x")`, "turn_on", " '@ä;'+1,\n'-0%"}, rows[count-1][1:5])
	assert.Regexp(t, `\+0[12]:00$`, rows[0][0])
	assert.Len(t, export("q=LIGHT.HALL"), 1)
	assert.Len(t, export("q=read+Hall+Light"), 1, "as it is shown")
	assert.Len(t, export("q=%C3%84"), count)
	assert.Len(t, export("q=99%25"), 21)

	var pages []int
	for next := "activity?q=0%25"; next != ""; {
		page := browser.Get(t.Context(), next)
		pages, next = append(pages, strings.Count(page.HTML, `<li class="entry">`)), page.Find(`href="([^"]+before=\d+)"`)
	}
	assert.Equal(t, []int{50, 50, 50, 50, 10}, pages)
	assert.Contains(t, browser.Get(t.Context(), "activity?q=nothing").Text(), "clear the search")
}

func TestThePickerAndAClientsViewGoByTheHome(t *testing.T) {
	rig, browser := signedIn(t)
	assert.Equal(t, "light.floor_lamp", gjson.Get(browser.Get(t.Context(), "find?q=readng+light").HTML, "0.id").Str)
	assert.JSONEq(t, `["script.welcome_home"]`, gjson.Get(browser.Get(t.Context(), "find?kind=runs&q=home").HTML, "#.id").Raw)

	client, id := rig.Limited(grant.Limits{Areas: []string{"kitchen"}})
	browser.Post(t.Context(), "rules", "op", "hide", "name", "light.kitchen")
	listed := func(query string) (ids []string) {
		for _, match := range regexp.MustCompile(`<small>([\w.]+)`).FindAllStringSubmatch(browser.Get(t.Context(), "sight?id="+id+query).HTML, -1) {
			ids = append(ids, match[1])
		}
		return ids
	}
	assert.ElementsMatch(t, mcptest.Texts(client.OK("list_entities", `{}`).Get("entities.#.entity_id")), listed("&from=-1"))
	assert.Equal(t, []string{"light.kitchen"}, listed("&show=unseen&q=kitchen"))
	assert.Empty(t, listed("&from=99999"))
}

func TestNamesStayTextOnEveryPageInBothLanguages(t *testing.T) {
	const name = `"><img src=x>`
	rig, browser := signedIn(t)
	rig.Home.Register("area", simhome.Object{"area_id": "odd", "name": name})
	rig.Home.Put(simhome.Entity{ID: "lock.odd", Name: name, Area: "odd", State: "locked"})
	_, token, err := browser.CreateToken(t.Context(), "name", name)
	require.NoError(t, err)
	client := mcptest.Connect(t, rig.URL, token)
	mcptest.Until(t, "the lock is there", func() bool {
		return client.Try("control_lock", `{"entity_id":"lock.odd","action":"unlock","confirmed":true}`).Get("error.approval_id").Exists()
	})
	browser.Post(t.Context(), "rules", "op", "mark", "name", "lock.odd")
	g, err := rig.Server.Tokens.Verify(t.Context(), token)
	require.NoError(t, err)
	for _, browser.Language = range []string{"en", "de"} {
		for _, path := range []string{"clients", "client?id=" + g.ID, "sight?id=" + g.ID, "approvals", "activity", "rules"} {
			page := browser.Get(t.Context(), path)
			assert.Contains(t, page.Text(), name, path)
			assert.NotContains(t, page.HTML, "<img", path)
		}
	}
}

func TestEveryClientHasItsSteps(t *testing.T) {
	rig, browser := signedIn(t)
	assert.Contains(t, browser.Get(t.Context(), "connect?client=ChatGPT").Text(), "--public-url")
	require.NoError(t, rig.Server.Apply(control.Settings{LANURLs: []string{"http://home.local:9584"}, PublicURL: "https://mcp.example.com"}))
	tiles := regexp.MustCompile(`href="(connect\?client=[^#]+)#how"`).FindAllStringSubmatch(browser.Get(t.Context(), "connect").HTML, -1)
	require.Len(t, tiles, 12)
	for _, tile := range tiles {
		page := browser.Get(t.Context(), tile[1])
		if !strings.Contains(page.HTML, "Create token") {
			assert.Regexp(t, `(?s)id="how".*https://mcp.example.com/mcp.*<ol>.*Sign in there`, page.HTML)
			continue
		}
		made := browser.Post(t.Context(), "connect", "client", page.Find(`name="client" value="([^"]+)"`), "rights", "read", "address", address,
			"secret_url", page.Find(`name="secret_url" (checked)`))
		assert.Contains(t, made.Find(`id="address">([^<]+)`), address, tile[1])
		assert.Equal(t, !strings.HasSuffix(tile[1], "other"), strings.Contains(made.HTML, "<ol>") || strings.Contains(made.HTML, `id="snippet"`), tile[1])
	}
}

func TestRevokingEndsAClientsRequestsAndKeepsItsRecord(t *testing.T) {
	rig, browser := signedIn(t)
	client, id := rig.Limited(grant.Limits{})
	client.Try("run_script", `{"entity_id":"Welcome Home"}`)
	rig.Try("run_script", `{"entity_id":"Welcome Home"}`)
	browser.Post(t.Context(), "revoke", "id", id)
	assert.Equal(t, 1, rig.Server.Desk.Waiting())
	assert.Contains(t, browser.Get(t.Context(), "activity?client="+id).HTML, "selected>limited (revoked)")
	browser.Post(t.Context(), "revoke_all", "sure", "on")
	assert.Zero(t, rig.Server.Desk.Waiting())
}

func TestAPageAtAPublicAddressIsNotCalledAllowed(t *testing.T) {
	rig, browser := signedIn(t)
	status := func() int {
		return oauthtest.NewAgent(t).Do(http.MethodPost, rig.URL+"/mcp", "", "", "Origin", "http://203.0.113.9").Status
	}
	require.Equal(t, http.StatusForbidden, status())
	browser.Post(t.Context(), "hosts", "allow", browser.Get(t.Context(), "connect").Find(`name="allow" value="([^"]+)"`))
	assert.Equal(t, http.StatusUnauthorized, status())
}

func TestARejectedTokenIsNamedOnTheOverview(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.Core.Token = "wrong" }})
	link, err := rig.Server.PagePath()
	require.NoError(t, err)
	assert.Contains(t, pagetest.New(rig.PagesURL+"/").Get(t.Context(), link[1:]).Text(), "rejects Hearthgate's token")
}
