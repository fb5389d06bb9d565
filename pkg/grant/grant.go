// Package grant describes one client's rights.
package grant

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Scope is a class of calls that a client may make.
type Scope string

// The scopes.
const (
	Read        Scope = "mcp:read"
	Write       Scope = "mcp:write"
	Diagnostics Scope = "mcp:diagnostics"
)

// Listing is how much of the catalogue tools/list shows.
type Listing string

// The listings.
const (
	Compact Listing = "compact"
	Full    Listing = "full"
)

// Grant is what one client may do.
type Grant struct {
	ID        string
	Name      string
	Scopes    []Scope
	Listing   Listing
	Limits    Limits
	CreatedAt time.Time
	ExpiresAt time.Time // zero for never
	LastUsed  time.Time // zero for never
	RevokedAt time.Time // zero while in force
}

// Has reports whether the grant holds scope.
func (g *Grant) Has(scope Scope) bool { return slices.Contains(g.Scopes, scope) }

// Expired reports whether the grant has run out by now.
func (g *Grant) Expired(now time.Time) bool {
	return !g.ExpiresAt.IsZero() && !now.Before(g.ExpiresAt)
}

// ParseScopes reads scopes separated by commas or spaces. The "mcp:" prefix is optional.
func ParseScopes(list string) ([]Scope, error) {
	var scopes []Scope
	for _, word := range strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		scope := Scope("mcp:" + strings.TrimPrefix(word, "mcp:"))
		if !slices.Contains([]Scope{Read, Write, Diagnostics}, scope) {
			return nil, fmt.Errorf("unknown scope %q: choose from %s, %s and %s", word, Read, Write, Diagnostics)
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	if len(scopes) == 0 {
		return nil, fmt.Errorf("no scope given: choose from %s, %s and %s", Read, Write, Diagnostics)
	}
	return scopes, nil
}

// FormatScopes is the inverse of ParseScopes.
func FormatScopes(scopes []Scope) string {
	words := make([]string, len(scopes))
	for i, scope := range scopes {
		words[i] = string(scope)
	}
	return strings.Join(words, ",")
}

// ParseListing reads "compact" or "full".
func ParseListing(word string) (Listing, error) {
	listing := Listing(strings.ToLower(strings.TrimSpace(word)))
	if listing != Compact && listing != Full {
		return "", fmt.Errorf("unknown tool listing %q: choose %s or %s", word, Compact, Full)
	}
	return listing, nil
}
