package guard

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Grade is how a service that the owner added is treated.
type Grade string

// The grades. Either way, the call is also judged by its effects.
const (
	Ordinary  Grade = "ordinary"
	Sensitive Grade = "sensitive"
)

// MaxApprovalWait stays under the 25 s after which some clients give up on a call.
const MaxApprovalWait = 20 * time.Second

// Rules is what the owner has decided for the whole home. Entities go by their home.Entity.Key.
type Rules struct {
	ReadOnly bool     `json:"read_only,omitempty"`
	Hidden   []string `json:"hidden,omitempty"`
	// FollowAssist also hides all that is not exposed to Assist.
	FollowAssist bool             `json:"follow_assist,omitempty"`
	Coordinates  bool             `json:"coordinates,omitempty"`
	Sensitive    []string         `json:"sensitive,omitempty"`
	Trusted      map[string]Trust `json:"trusted,omitempty"`
	Services     map[string]Grade `json:"services,omitempty"`
	// OnlyPhones has approvals go to the devices in Phones, and not to every administrator's.
	OnlyPhones bool     `json:"only_phones,omitempty"`
	Phones     []string `json:"phones,omitempty"`
	// WaitSeconds, if set, shortens how long a call waits for an approval.
	WaitSeconds *int `json:"wait_seconds,omitempty"`

	// Unknown is set when a newer build stored a rule that this one cannot enforce.
	Unknown bool `json:"-"`
	edition int
}

// Trust is the owner's leave for a script or an automation to run unasked.
type Trust struct {
	// Digest is that of the config that the owner trusted.
	Digest string `json:"digest"`
	// Effects holds the keys of the sensitive effects that it had then. A script that it calls may have gained others.
	Effects []string `json:"effects,omitempty"`
	// Open is set if one of its own steps could do anything, and so covers whatever its own steps turn out to do.
	Open bool `json:"open,omitempty"`
}

// ApprovalWait is how long a call waits for the owner.
func (r *Rules) ApprovalWait() time.Duration {
	if r.WaitSeconds == nil {
		return MaxApprovalWait
	}
	return min(time.Duration(*r.WaitSeconds)*time.Second, MaxApprovalWait)
}

func (r *Rules) forbids() bool {
	return r.ReadOnly || r.FollowAssist || len(r.Hidden)+len(r.Sensitive) > 0 || slices.Contains(slices.Collect(maps.Values(r.Services)), Sensitive)
}

func decodeRules(document string) *Rules {
	rules := &Rules{}
	strict := json.NewDecoder(strings.NewReader(document))
	strict.DisallowUnknownFields()
	rules.Unknown = strict.Decode(rules) != nil // it still fills in what it knows
	for _, grade := range rules.Services {
		rules.Unknown = rules.Unknown || grade != Ordinary && grade != Sensitive
	}
	return rules
}

// Rulebook keeps the rules. Only the server changes them, so it reads them once.
type Rulebook struct {
	db      *sql.DB
	changed func(*Rules)
	current atomic.Pointer[Rules]
	writing sync.Mutex
}

// OpenRulebook loads the rules. It calls changed now, and after each change.
func OpenRulebook(ctx context.Context, db *sql.DB, changed func(*Rules)) (*Rulebook, error) {
	var document string
	if err := db.QueryRowContext(ctx, `SELECT document FROM rules`).Scan(&document); err != nil {
		return nil, fmt.Errorf("read the rules: %w", err)
	}
	book := &Rulebook{db: db, changed: changed}
	book.current.Store(decodeRules(document))
	changed(book.Rules())
	return book, nil
}

// Rules is the rules in force. They must not be modified.
func (b *Rulebook) Rules() *Rules { return b.current.Load() }

// Change stores what change makes of a copy of the rules. It holds from the next call.
// Rules that this build does not know are dropped.
func (b *Rulebook) Change(ctx context.Context, change func(*Rules) error) error {
	b.writing.Lock()
	defer b.writing.Unlock()
	document, _ := json.Marshal(b.Rules()) // it holds nothing that could fail
	next := decodeRules(string(document))
	maps.DeleteFunc(next.Services, func(_ string, grade Grade) bool { return grade != Ordinary && grade != Sensitive })
	next.Unknown, next.edition = false, b.Rules().edition+1
	if err := change(next); err != nil {
		return err
	}
	document, _ = json.Marshal(next)
	if _, err := b.db.ExecContext(context.WithoutCancel(ctx), `UPDATE rules SET document = ?, forbids = ?`, string(document), next.forbids()); err != nil {
		return fmt.Errorf("store the rules: %w", err)
	}
	b.changed(next)
	b.current.Store(next)
	return nil
}
