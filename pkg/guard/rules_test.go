package guard_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/store"
)

func TestRulesOutliveARestartAndNoOtherBuildIgnoresThem(t *testing.T) {
	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer db.Close()
	tokens, err := auth.NewTokens(t.Context(), db, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	open := func() *guard.Rulebook {
		book, err := guard.OpenRulebook(t.Context(), db, func(*guard.Rules) {})
		require.NoError(t, err)
		return book
	}
	change := func(change func(*guard.Rules)) {
		require.NoError(t, open().Change(t.Context(), func(rules *guard.Rules) error { change(rules); return nil }))
	}
	create := func() string {
		token, err := tokens.Create(t.Context(), grant.Grant{Name: "client"})
		require.NoError(t, err)
		return token
	}
	// A build from before the rules admits only a grant whose limits are exactly this.
	admittedByOlderBuilds := func() (count int) {
		require.NoError(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM grants WHERE limits = '{}'`).Scan(&count))
		return count
	}

	create()
	change(hiding("a"))
	_, err = tokens.Verify(t.Context(), create())
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, open().Rules().Hidden)
	assert.Zero(t, admittedByOlderBuilds())
	change(hiding())
	assert.Equal(t, 2, admittedByOlderBuilds())

	for _, newer := range []string{`{"hidden":["a"],"curfew":"22:00"}`, `{"hidden":["a"],"services":{"a.b":"twice"}}`} {
		_, err = db.ExecContext(t.Context(), `UPDATE rules SET document = ?`, newer)
		require.NoError(t, err)
		_, err = (&guard.Guard{Rulebook: open()}).Access(nil, &grant.Grant{})
		assert.True(t, fault.Is(err, fault.Forbidden), newer)
		change(func(*guard.Rules) {})
		assert.False(t, open().Rules().Unknown)
		assert.Equal(t, []string{"a"}, open().Rules().Hidden)
	}
}

func TestWhatIsNeverOfferedCannotBeAdded(t *testing.T) {
	for _, name := range [][2]string{
		{"alarm_control_panel", "alarm_disarm"}, {"alarmo", "disarm"}, {"shell_command", "x"}, {"rest_command", "x"}, {"hassio", "addon_start"},
		{"homeassistant", "restart"}, {"update", "install"}, {"camera", "snapshot"}, {"mqtt", "publish"}, {"conversation", "process"},
		{"recorder", "get_history"}, {"logbook", "get_action_calls"}, {"schlage", "get_codes"}, {"notify", "mobile_app_phone"}, {"script", "reload"},
	} {
		rules := guard.Rules{Services: map[string]guard.Grade{name[0] + "." + name[1]: guard.Ordinary}}
		assert.NotEmpty(t, rules.Exclusion(name[0], name[1]), name)
	}
	rules := guard.Rules{Services: map[string]guard.Grade{"valve.close_valve": guard.Ordinary}}
	assert.Empty(t, rules.Exclusion("valve", "close_valve"))
	assert.NotEmpty(t, rules.Exclusion("valve", "open_valve"))
}
