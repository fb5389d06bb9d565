// Package tool declares tools, and runs every call along one path:
//
//	rate → grant → coerce and validate → resolve → check and judge → confirm → approve → journal → send → verify → redact and bound
//
// A tool is a plain function from a struct to a struct. It is given a Call,
// whose Act, ClearEdit and ClearForEngine are the only ways to change the home, so no tool can skip a step.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/home"
)

// Risk decides a tool's scope, its hints, and whether it needs confirming.
type Risk string

// The risks.
const (
	Read        Risk = "read"
	Diagnose    Risk = "diagnose"
	Write       Risk = "write"
	Destructive Risk = "destructive"
)

// Writes reports whether tools of this risk change anything.
func (r Risk) Writes() bool { return r == Write || r == Destructive }

// missingScope is a scope that the grant lacks for this risk, or "".
func (r Risk) missingScope(g *grant.Grant) grant.Scope {
	switch {
	case r.Writes() && !g.Has(grant.Write):
		return grant.Write
	case !r.Writes() && !g.Has(grant.Read):
		return grant.Read
	case r == Diagnose && !g.Has(grant.Diagnostics) && !g.Has(grant.Write):
		return grant.Diagnostics
	}
	return ""
}

// Spec declares a tool.
type Spec struct {
	Name  string
	Title string
	Doc   string
	Risk  Risk
	// Idempotent says that repeating a write changes nothing more.
	Idempotent bool
	// Everyday puts the tool in the compact listing.
	Everyday bool
	// MayConfirm lists the confirmed argument on a Write tool that can close an entrance.
	MayConfirm bool
	// AboutAccess marks a tool about the client itself, which every grant may call, with or without a home.
	AboutAccess bool
	// WithoutHome marks a read that also runs if the home has never been loaded. Call.Home is then nil.
	WithoutHome bool
	// IsBrake marks a write that only halts something. It runs on a stale view, and when the journal cannot be written.
	IsBrake bool
	// AfterWrites lists a tool that reads only for a client that may write.
	AfterWrites bool
	// Needs lists the tool only for a home with an entity of one of these domains, or one of these services.
	Needs []string
	// Offered, if set, lists the tool only for a home of which it is true.
	Offered func(*home.View) bool
	// Edits marks a tool that changes configuration, which takes a grant that may edit.
	Edits bool
	// WholeHome marks a tool that reads what no limit to areas, labels or entities could divide.
	WholeHome bool
}

// Tool is a declared tool.
type Tool struct {
	Spec
	Family string
	// Schema describes the arguments, in the dialect that all clients accept.
	Schema json.RawMessage

	params  *jsonschema.Schema
	needs   []string    // from its Family
	isOn    func() bool // likewise
	problem error       // a mistake in the declaration
	run     func(ctx context.Context, call *Call, arguments []byte) (any, error)
	// dispatches marks a tool that runs another in its place.
	dispatches bool
}

// Family is a group of tools that are listed together.
type Family struct {
	Name  string
	Title string
	// Needs lists domains, of which the home must have an entity. Empty means any home.
	// Their services are the family's own: a grant that lacks it cannot call them by another tool.
	Needs []string
	// IsOn, if set, says whether the owner has turned the family on.
	IsOn  func() bool
	Tools []*Tool
}

// New declares a tool. Its schema comes from In: see schemaFor for the tags.
// Out must encode as a JSON object. NewRegistry reports any mistake.
func New[In, Out any](spec Spec, handle func(context.Context, *Call, In) (Out, error)) *Tool {
	t := &Tool{Spec: spec}
	t.Idempotent = t.Idempotent || !spec.Risk.Writes()
	t.run = func(ctx context.Context, call *Call, arguments []byte) (any, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, fmt.Errorf("decode checked arguments: %w", err)
		}
		return handle(ctx, call, in)
	}
	if t.params, t.problem = schemaFor(reflect.TypeFor[In]()); t.problem != nil {
		return t
	}
	if spec.Risk == Destructive || spec.MayConfirm {
		addConfirmed(t.params)
	}
	t.Schema, t.problem = json.Marshal(t.params)
	markLenient(t.params, reflect.TypeFor[In]())
	if spec.Risk.Writes() {
		// Models that have learnt to confirm one write confirm others too.
		addConfirmed(t.params)
	}
	return t
}
