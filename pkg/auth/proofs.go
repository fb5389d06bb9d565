package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// ProofLife is how long a browser is trusted once it has given a code.
	ProofLife = 30 * 24 * time.Hour

	codeLife    = 15 * time.Minute
	codeGuesses = 5
	lockout     = time.Minute
)

// Why a code is not taken, or not issued.
var (
	ErrWrongCode = errors.New("wrong code")
	ErrLockedOut = errors.New("too many wrong codes")
)

// Proofs is the second proof of the settings pages: that a visitor can also read our log, or sign in to Home Assistant.
type Proofs struct {
	db       *sql.DB
	announce func(code string)

	mu         sync.Mutex
	challenges map[string]*challenge // by user
}

type challenge struct {
	code    string
	guesses int
	until   time.Time
}

// NewProofs uses a migrated database. announce must write a code where only the owner can read it.
func NewProofs(db *sql.DB, announce func(code string)) *Proofs {
	return &Proofs{db: db, announce: announce, challenges: map[string]*challenge{}}
}

// Challenge returns the user's code, and makes and announces one if there is none.
func (p *Proofs) Challenge(user string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.challenges[user]
	if c == nil || time.Now().After(c.until) {
		letters := rand.Text()
		c = &challenge{code: letters[:5] + "-" + letters[5:10], until: time.Now().Add(codeLife)}
		p.challenges[user] = c
		p.announce(c.code)
	}
	if c.guesses >= codeGuesses {
		return "", ErrLockedOut
	}
	return c.code, nil
}

// asTyped forgives case, spacing, and the digits that look like letters, which codes do not use.
var asTyped = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B")

func (p *Proofs) take(user, code string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.challenges[user]
	if c == nil || time.Now().After(c.until) || c.guesses >= codeGuesses {
		return false
	}
	if subtle.ConstantTimeCompare([]byte(asTyped.Replace(strings.ToUpper(strings.TrimSpace(code)))), []byte(asTyped.Replace(c.code))) == 1 {
		delete(p.challenges, user)
		return true
	}
	if c.guesses++; c.guesses == codeGuesses {
		c.until = time.Now().Add(lockout)
	}
	return false
}

// Redeem spends a code, and returns the proof for the browser to keep.
func (p *Proofs) Redeem(ctx context.Context, user, code string) (string, error) {
	if !p.take(user, code) {
		return "", ErrWrongCode
	}
	return p.Issue(ctx, user)
}

// Issue returns a proof for a user who has been proved in another way.
func (p *Proofs) Issue(ctx context.Context, user string) (string, error) {
	proof, now := rand.Text(), time.Now()
	_, err := p.db.ExecContext(ctx, `DELETE FROM browser_proofs WHERE expires_at <= ?`, now.Unix())
	if err == nil {
		_, err = p.db.ExecContext(ctx, `INSERT INTO browser_proofs (sha256, user_id, expires_at) VALUES (?, ?, ?)`, Digest(proof), user, now.Add(ProofLife).Unix())
	}
	if err != nil {
		return "", fmt.Errorf("store the proof: %w", err)
	}
	return proof, nil
}

// Holds reports whether a proof is this user's, and still good.
func (p *Proofs) Holds(ctx context.Context, user, proof string) (holds bool, err error) {
	err = p.db.QueryRowContext(ctx, `SELECT count(*) FROM browser_proofs WHERE sha256 = ? AND user_id = ? AND expires_at > ?`,
		Digest(proof), user, time.Now().Unix()).Scan(&holds)
	return holds, err
}
