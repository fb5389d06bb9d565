package journal_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/journal"
	"hearthgate/pkg/store"
)

func open(t *testing.T) (*journal.Journal, *sql.DB) {
	t.Helper()
	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return journal.New(db, slog.New(slog.DiscardHandler)), db
}

func list(t *testing.T, j *journal.Journal, q journal.Query) []journal.Entry {
	t.Helper()
	entries, err := j.List(t.Context(), q)
	require.NoError(t, err)
	return entries
}

func onDisk(t *testing.T, db *sql.DB) (outcomes string) {
	t.Helper()
	require.NoError(t, db.QueryRowContext(t.Context(), `SELECT coalesce(group_concat(outcome, ' '), '') FROM journal`).Scan(&outcomes))
	return outcomes
}

func TestAWriteIsOnDiskAtOnceAndAReadWithItsBatch(t *testing.T) {
	j, db := open(t)
	j.Add(journal.Entry{Kind: journal.Read, Outcome: "not_found", Detail: "at http://me:sesame@host/"}) //nolint:gosec // planted on purpose
	write := journal.Entry{Kind: journal.Write, Outcome: journal.Sent}
	require.NoError(t, j.Begin(t.Context(), &write))
	assert.Equal(t, "sent", onDisk(t, db))

	write.Outcome, write.Took = journal.OK, time.Millisecond
	j.Add(write)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	j.Run(stopped)
	assert.Equal(t, "ok not_found", onDisk(t, db))
	entries := list(t, j, journal.Query{Limit: 5})
	assert.ElementsMatch(t, []any{time.Millisecond, "at http://[redacted]@host/"}, []any{entries[0].Took + entries[1].Took, entries[0].Detail + entries[1].Detail})
}

func TestNoFloodPushesOutAnotherKind(t *testing.T) {
	j, _ := open(t)
	j.Add(journal.Entry{Kind: journal.Write, At: time.Now().Add(-journal.MaxAge - time.Hour), Tool: "too old"})
	j.Add(journal.Entry{Kind: journal.Write, Tool: "kept"})
	for i := range 3000 {
		j.Count(journal.Entry{Kind: journal.SignIn, Targets: fmt.Sprint("peer ", i), Outcome: "invalid_token"})
		if i%1000 == 0 {
			j.Flush(t.Context())
		}
	}
	attempts, signIns := 0, list(t, j, journal.Query{Kind: journal.SignIn, Limit: 5000})
	for _, e := range signIns {
		attempts += e.Times
	}
	assert.Len(t, signIns, 201)
	assert.Equal(t, 3000, attempts)

	for range 5100 {
		j.Add(journal.Entry{Kind: journal.Refusal})
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	j.Flush(t.Context())
	j.Run(stopped)
	assert.Len(t, list(t, j, journal.Query{Kind: journal.Refusal, Limit: 9000}), 5000)
	writes := list(t, j, journal.Query{Kind: journal.Write, Limit: 5})
	require.Len(t, writes, 1)
	assert.Equal(t, "kept", writes[0].Tool)
}

func TestPagesGoBackInTimeAndLoseNothing(t *testing.T) {
	j, _ := open(t)
	for i, minute := range []time.Duration{2, 0, 2, 1, 3} {
		j.Add(journal.Entry{Kind: journal.Read, GrantID: "a", At: time.Unix(2e9, 0).Add(minute * time.Minute), Tool: fmt.Sprint(i)})
		j.Add(journal.Entry{Kind: journal.Read, GrantID: "b"})
	}
	var order string
	for q := (journal.Query{GrantID: "a", Limit: 2}); len(list(t, j, q)) > 0; {
		for _, e := range list(t, j, q) {
			order, q.Before = order+e.Tool, e.ID
		}
	}
	assert.Equal(t, "42031", order)
}

func TestWhileTheDiskFailsNoFloodPushesOutADecision(t *testing.T) {
	j, db := open(t)
	_, err := db.ExecContext(t.Context(), `CREATE TRIGGER failing BEFORE INSERT ON journal BEGIN SELECT raise(ABORT, 'full'); END`)
	require.NoError(t, err)
	j.Add(journal.Entry{Kind: journal.Owner})
	for range 3000 {
		j.Add(journal.Entry{Kind: journal.Refusal})
		j.Add(journal.Entry{Kind: journal.Read})
		j.Count(journal.Entry{Kind: journal.SignIn})
	}
	j.Flush(t.Context())
	_, err = db.ExecContext(t.Context(), `DROP TRIGGER failing`)
	require.NoError(t, err)
	j.Flush(t.Context())
	var kept string
	require.NoError(t, db.QueryRowContext(t.Context(), `SELECT group_concat(kept, ', ') FROM (SELECT kind || ' ' || sum(times) AS kept FROM journal GROUP BY kind ORDER BY kind)`).Scan(&kept))
	assert.Equal(t, "owner 1, refusal 998, sign_in 3000", kept)
}
