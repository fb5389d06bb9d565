// Package effects works out all that a call or a config can cause.
//
// It follows a command wherever Core would pass it: through targets, groups, relays
// shown as something else, scenes, scripts, and the automations that the change
// sets off. Where it cannot tell, it assumes the worst that the place allows. It
// knows nothing of clients or of the owner's rules: package guard applies those.
package effects

import (
	"fmt"
	"slices"

	"hearthgate/pkg/home"
)

// Kind is what an effect amounts to. The graver kinds come later.
type Kind uint8

// The kinds.
const (
	Ordinary Kind = iota
	// Rest closes or stops a cover or a valve that is no entrance, or stops an entrance.
	Rest
	// Secure locks, closes an entrance or arms.
	Secure

	// Marked is for package guard to give to an ordinary effect that the owner has marked.
	Marked
	// Unguard turns off an automation that secures something.
	Unguard
	Lower
	Open
	Unlock
	// Anything is a step whose effect cannot be known.
	Anything

	// Barred is a service that is never offered.
	Barred
	Disarm
)

// Sensitive kinds need the owner's approval.
func (k Kind) Sensitive() bool { return k >= Marked && !k.Never() }

// Never kinds are refused, with or without approval.
func (k Kind) Never() bool { return k >= Barred }

// Effect is one thing that can happen.
type Effect struct {
	Kind Kind
	// Entity is nil for the effect of a service as such.
	Entity *home.Entity
	// Service is such as lock.unlock, where a service is behind it.
	Service string
	Route

	// Twin is set when Entity is only another face of the device that was commanded.
	Twin bool
	// Stops is set if the command can only close or halt the entity.
	Stops bool
	// OnlyTells is set on a notification that is nothing but text.
	OnlyTells bool
	// Origin tells the steps of a config apart: see haconfig.Step.Fingerprint.
	Origin string
	// unknown tells one step that could be anything from another.
	unknown string
}

// Route is how an effect comes about.
type Route struct {
	// Via lists the groups, scenes, scripts and automations on the way, outermost first.
	Via []*home.Entity
	terms
}

type terms struct {
	// Triggered is set within an automation that a change or an event set off.
	Triggered bool
	// Possible is set where a template or a vendor picks the entity, which may be this one.
	Possible bool
	// Unsure is set where a scene cannot be read, so that the entity is known and its state is not.
	Unsure bool
	// Trusted is the outermost script or automation on the way that the owner trusts as it is now, or nil.
	Trusted *home.Entity
	// Vendor is set where it is an integration that might pick the entity.
	Vendor bool
	steering
}

// steering is how much the client has a say in what the templates on a route render.
type steering uint8

const (
	unsteered steering = iota
	chosen             // from options that the owner wrote
	worded             // with any text
)

// speculates is false in an automation that the caller can only set off. What that
// leaves open is the owner's doing, and asking about it would make every lamp ask.
func (t terms) speculates() bool { return !t.Triggered || t.steering != unsteered }

func (r Route) through(e *home.Entity) Route {
	r.Via = append(r.Via[:len(r.Via):len(r.Via)], e)
	return r
}

func (r Route) perhaps() Route {
	r.Possible = true
	return r
}

func (r Route) byVendor() Route {
	r.Possible, r.Vendor = true, true
	return r
}

// Holder is the script or automation whose own step it is, or nil.
func (r Route) Holder() *home.Entity {
	for _, e := range slices.Backward(r.Via) {
		if e.Domain == "script" || e.Domain == "automation" {
			return e
		}
	}
	return nil
}

// Key is the same for effects that do the same to the same thing. It survives a rename, and may be stored.
func (e Effect) Key() string {
	subject := e.Service
	if e.Entity != nil {
		subject = e.Entity.Key()
	}
	return fmt.Sprintf("%s %s %s", e.Kind, subject, e.unknown)
}

func (k Kind) String() string {
	return [...]string{"ordinary", "rest", "secure", "marked", "unguard", "lower", "open", "unlock", "anything", "barred", "disarm"}[k]
}
