package approval

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"
)

// AnswerEvent is what Core fires when a button of a notification is pressed.
const AnswerEvent = "mobile_app_notification_action"

const sendTimeout = 15 * time.Second

// Phone is a device with the Companion app that belongs to an administrator.
type Phone struct {
	DeviceID, Name   string
	UserID, UserName string
	// Service is its notify service.
	Service string
}

// Buttons is what a notification's buttons answer with, and the tag that withdraws it.
type Buttons struct{ Approve, Deny, Tag string }

// Messenger reaches the owner.
type Messenger interface {
	// Phones lists the phones that are to be asked.
	Phones(ctx context.Context) ([]Phone, error)
	Ring(ctx context.Context, phone Phone, r Request, buttons Buttons) error
	Withdraw(ctx context.Context, phone Phone, tag string) error
	// Post shows, or takes down, a notice in Home Assistant that leads to the Approvals page.
	Post(ctx context.Context, shown bool) error
}

// nonce is good for one phone's user alone.
type nonce struct {
	Buttons
	phone Phone
}

func newButtons() Buttons {
	secret := func() []byte {
		bits := make([]byte, 16)
		_, _ = rand.Read(bits) // it never fails
		return bits
	}
	return Buttons{fmt.Sprintf("HEARTHGATE_APPROVE_%X", secret()), fmt.Sprintf("HEARTHGATE_DENY_%X", secret()), fmt.Sprintf("hearthgate-%x", secret()[:6])}
}

// ring tells the owner of a request, and returns what takes that back.
func (d *Desk) ring(r *request) (withdraw func()) {
	ctx, cancel := context.WithTimeout(d.closing, sendTimeout)
	defer cancel()
	snapshot := d.snapshot(r)
	var nonces []nonce
	if !snapshot.Quiet {
		phones, err := d.messenger.Phones(ctx)
		if err != nil {
			d.log.Warn("The administrators' phones could not be found.", "cause", err)
		}
		for _, phone := range phones {
			nonces = append(nonces, nonce{newButtons(), phone})
		}
	}
	d.mu.Lock()
	if r.Status != Pending {
		nonces = nil
	}
	r.nonces = nonces
	d.mu.Unlock()

	reached := make([]bool, len(nonces))
	var sending sync.WaitGroup
	for i, n := range nonces {
		sending.Go(func() {
			err := d.messenger.Ring(ctx, n.phone, snapshot, n.Buttons)
			if reached[i] = err == nil; err != nil {
				d.log.Warn("A phone could not be notified.", "phone", n.phone.Name, "cause", err)
			}
		})
	}
	sending.Wait()
	posted := !slices.Contains(reached, true)
	if posted {
		d.mu.Lock()
		r.NoPhone = true
		d.mu.Unlock()
		d.post(ctx, 1)
	}

	return func() {
		// While the server stops, this must not hold it up.
		limit := map[bool]time.Duration{true: sendTimeout, false: time.Second}[d.closing.Err() == nil]
		ctx, cancel := context.WithTimeout(context.WithoutCancel(d.closing), limit)
		defer cancel()
		for _, n := range nonces {
			sending.Go(func() { _ = d.messenger.Withdraw(ctx, n.phone, n.Tag) }) // its buttons are dead either way
		}
		if posted {
			d.post(ctx, -1)
		}
		sending.Wait()
	}
}

// post keeps one notice up while any request has reached no phone.
func (d *Desk) post(ctx context.Context, change int) {
	d.posting.Lock()
	defer d.posting.Unlock()
	if d.unreached += change; change < 0 && d.unreached > 0 {
		return
	}
	if err := d.messenger.Post(ctx, d.unreached > 0); err != nil && change > 0 {
		d.log.Warn("A request waits on the Approvals page. No phone was reached, and no notice could be shown.", "cause", err)
	}
}

// Hear takes an AnswerEvent. It does not block.
func (d *Desk) Hear(raw json.RawMessage) {
	var event struct {
		Origin string
		Data   struct{ Action string }
		// Anyone who can fire an event chooses its data, but not these.
		Context struct {
			UserID string `json:"user_id"`
		}
	}
	// A script or an automation fires with the origin LOCAL.
	if json.Unmarshal(raw, &event) != nil || event.Origin != "REMOTE" {
		return
	}
	is := func(secret string) bool {
		return subtle.ConstantTimeCompare([]byte(secret), []byte(event.Data.Action)) == 1
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.requests {
		for _, n := range r.nonces {
			if (is(n.Approve) || is(n.Deny)) && n.phone.UserID == event.Context.UserID && d.closing.Err() == nil {
				d.workers.Go(func() { d.accept(r.ID, n.phone, is(n.Approve)) })
			}
		}
	}
}

// accept asks Core again, since the user may have lost their rights, or the owner have dropped the phone.
func (d *Desk) accept(id string, phone Phone, approve bool) {
	ctx, cancel := context.WithTimeout(d.closing, sendTimeout)
	defer cancel()
	phones, err := d.messenger.Phones(ctx)
	if !slices.ContainsFunc(phones, func(p Phone) bool { return p.DeviceID == phone.DeviceID && p.UserID == phone.UserID }) {
		d.log.Warn("An answer was ignored: its phone is not known to be an active administrator's.", "phone", phone.Name, "cause", err)
		return
	}
	_ = d.Answer(id, approve, phone.UserName+", "+phone.Name) // a second answer changes nothing
}
