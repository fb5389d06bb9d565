package approval_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/journal"
)

// These are the desk's rules and timing. e2e has the Companion app's way through real Core.

type household struct {
	*approval.Desk
	t    *testing.T
	runs atomic.Int32

	mu        sync.Mutex
	phones    []approval.Phone
	offline   bool
	rung      map[string][]approval.Buttons // by user
	withdrawn int
	posted    bool
}

func (h *household) Phones(context.Context) ([]approval.Phone, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.phones, nil
}

func (h *household) Ring(_ context.Context, phone approval.Phone, _ approval.Request, buttons approval.Buttons) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.offline {
		return errors.New("offline")
	}
	h.rung[phone.UserID] = append(h.rung[phone.UserID], buttons)
	return nil
}

func (h *household) Withdraw(context.Context, approval.Phone, string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.withdrawn++
	return nil
}

func (h *household) Post(_ context.Context, shown bool) error {
	h.posted = shown
	return nil
}

func within(t *testing.T, test func(*testing.T, *household)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := &household{t: t, rung: map[string][]approval.Buttons{}, phones: []approval.Phone{{DeviceID: "a", UserID: "ann"}, {DeviceID: "b", UserID: "bo"}}}
		log := slog.New(slog.DiscardHandler)
		h.Desk = approval.NewDesk(h, journal.New(nil, log), log)
		defer h.Close()
		test(t, h)
	})
}

func (h *household) ask(key string) string {
	h.t.Helper()
	id, err := h.Ask(approval.Ask{GrantID: "client", Key: key, Run: func(context.Context) approval.Outcome {
		h.runs.Add(1)
		return approval.Outcome{Text: "{}"}
	}})
	require.NoError(h.t, err)
	synctest.Wait()
	return id
}

func (h *household) press(origin, user, action string) {
	h.Hear(fmt.Appendf(nil, `{"origin":%q,"context":{"user_id":%q},"data":{"action":%q}}`, origin, user, action))
	synctest.Wait()
}

func (h *household) status(id string) approval.Status {
	h.t.Helper()
	request, err := h.Await(h.t.Context(), "client", id, 0)
	require.NoError(h.t, err)
	return request.Status
}

func TestOnlyTheNotifiedUsersOwnNonceFromAPhoneAnswers(t *testing.T) {
	within(t, func(t *testing.T, h *household) {
		id := h.ask("unlock")
		ann, bo := h.rung["ann"][0], h.rung["bo"][0]
		assert.Regexp(t, `_[0-9A-F]{32}$`, ann.Approve)
		h.press("LOCAL", "ann", ann.Approve)
		h.press("REMOTE", "bo", ann.Approve)
		h.press("REMOTE", "", ann.Approve)
		for _, guess := range []string{"", id, "HEARTHGATE_APPROVE_" + id, ann.Tag, ann.Approve[:len(ann.Approve)-1]} {
			h.press("REMOTE", "ann", guess)
		}
		h.phones = h.phones[:1]
		h.press("REMOTE", "bo", bo.Approve)
		assert.Equal(t, approval.Pending, h.status(id))
		_, err := h.Await(t.Context(), "another client", id, 0)
		assert.True(t, fault.Is(err, fault.NotFound))

		h.press("REMOTE", "ann", ann.Approve)
		h.press("REMOTE", "ann", ann.Approve)
		h.press("REMOTE", "ann", ann.Deny)
		require.ErrorIs(t, h.Answer(id, true, ""), approval.ErrSettled)
		assert.Equal(t, approval.Approved, h.status(id))
		assert.EqualValues(t, 1, h.runs.Load())
		assert.Equal(t, 2, h.withdrawn)
	})
}

func TestACallWaitsItsLimitAndARequestFiveMinutes(t *testing.T) {
	within(t, func(t *testing.T, h *household) {
		started, id := time.Now(), h.ask("unlock")
		request, err := h.Await(t.Context(), "client", id, 20*time.Second)
		require.NoError(t, err)
		assert.Equal(t, approval.Pending, request.Status)
		assert.Equal(t, 20*time.Second, time.Since(started))

		request, err = h.Await(t.Context(), "client", id, time.Hour)
		require.NoError(t, err)
		assert.Equal(t, approval.Expired, request.Status)
		assert.Equal(t, 5*time.Minute, time.Since(started))
		h.press("REMOTE", "ann", h.rung["ann"][0].Approve)
		require.ErrorIs(t, h.Answer(id, true, ""), approval.ErrSettled)
		assert.Zero(t, h.runs.Load())
	})
}

func TestRepeatsAreMergedAndThePhonesRungOnlySoOften(t *testing.T) {
	within(t, func(t *testing.T, h *household) {
		id := h.ask("unlock")
		assert.Equal(t, id, h.ask("unlock"))
		h.press("REMOTE", "bo", h.rung["bo"][0].Deny)
		assert.Equal(t, id, h.ask("unlock"), "a denial stands for a while")
		assert.Equal(t, approval.Denied, h.status(id))
		assert.Len(t, h.rung["ann"], 1)
		time.Sleep(time.Minute)
		require.NotEqual(t, id, h.ask("unlock"))

		for i := range 49 {
			h.ask(fmt.Sprint("variation ", i))
		}
		assert.Len(t, h.rung["ann"], 11)
		assert.True(t, h.posted)
		_, err := h.Ask(approval.Ask{GrantID: "client", Key: "one more"})
		assert.True(t, fault.Is(err, fault.RateLimited))
		assert.Zero(t, h.runs.Load())
	})
}

func TestWhatTheOwnerApprovesCostsNoRing(t *testing.T) {
	within(t, func(t *testing.T, h *household) {
		for i := range 30 {
			h.ask("unlock")
			h.press("REMOTE", "ann", h.rung["ann"][i].Approve)
		}
		assert.EqualValues(t, 30, h.runs.Load())
	})
}

func TestWithNoPhoneReachedANoticeStandsUntilAllAreSettled(t *testing.T) {
	within(t, func(t *testing.T, h *household) {
		h.offline = true
		first, second := h.ask("a"), h.ask("b")
		require.NoError(t, h.Answer(first, false, ""))
		synctest.Wait()
		assert.True(t, h.posted)
		h.Close()
		assert.False(t, h.posted)
		assert.Equal(t, approval.Expired, h.status(second))
	})
}
