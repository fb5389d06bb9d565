package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// MinPassphrase is the least number of characters in a passphrase.
const MinPassphrase = 12

// ErrShortPassphrase is for one below MinPassphrase.
var ErrShortPassphrase = errors.New("the passphrase is too short")

// The cost is OWASP's least for Argon2id, which a Raspberry Pi can spare.
const (
	argonMemory = 19 << 10
	argonPasses = 2
	argonFormat = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
)

// Passphrase proves the owner where a browser cannot reach Home Assistant. Its callers limit the tries.
type Passphrase struct {
	db      *sql.DB
	hashing sync.Mutex // one at a time, as each takes its memory
}

// NewPassphrase uses a migrated database.
func NewPassphrase(db *sql.DB) *Passphrase { return &Passphrase{db: db} }

// derive forgives what differs between keyboards: composed letters, and a space at either end.
func (p *Passphrase) derive(phrase string, salt []byte, memory, passes uint32) string {
	p.hashing.Lock()
	defer p.hashing.Unlock()
	key := argon2.IDKey([]byte(norm.NFKC.String(strings.TrimSpace(phrase))), salt, passes, memory, 1, 32)
	return fmt.Sprintf(argonFormat, memory, passes, base64.RawStdEncoding.EncodeToString(salt)+"$"+base64.RawStdEncoding.EncodeToString(key))
}

// Set replaces the passphrase.
func (p *Passphrase) Set(ctx context.Context, phrase string) error {
	if utf8.RuneCountInString(strings.TrimSpace(phrase)) < MinPassphrase {
		return ErrShortPassphrase
	}
	_, err := p.db.ExecContext(ctx, `INSERT OR REPLACE INTO owner_passphrase VALUES (1, ?); `+raiseEpoch, p.derive(phrase, []byte(rand.Text()), argonMemory, argonPasses))
	return err
}

// Clear removes it.
func (p *Passphrase) Clear(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, `DELETE FROM owner_passphrase; `+raiseEpoch)
	return err
}

func (p *Passphrase) stored(ctx context.Context) (hash string, err error) {
	err = p.db.QueryRowContext(ctx, `SELECT coalesce((SELECT hash FROM owner_passphrase), '')`).Scan(&hash)
	return hash, err
}

// IsSet is false too if the database fails.
func (p *Passphrase) IsSet(ctx context.Context) bool {
	hash, _ := p.stored(ctx)
	return hash != ""
}

// Matches is false while none is set.
func (p *Passphrase) Matches(ctx context.Context, phrase string) (bool, error) {
	hash, err := p.stored(ctx)
	if err != nil || hash == "" {
		return false, err
	}
	var memory, passes uint32
	var rest string
	if _, err := fmt.Sscanf(hash, argonFormat, &memory, &passes, &rest); err != nil {
		return false, fmt.Errorf("read the stored passphrase: %w", err)
	}
	encodedSalt, _, _ := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	if err != nil {
		return false, fmt.Errorf("read the stored passphrase: %w", err)
	}
	return subtle.ConstantTimeCompare([]byte(p.derive(phrase, salt, memory, passes)), []byte(hash)) == 1, nil
}
