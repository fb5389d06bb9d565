package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"
	"sync/atomic"
	"time"
)

// OneTimeCode proves the owner for one consent. It cannot be guessed, so it needs no limit that strangers could use up.
type OneTimeCode struct {
	Epoch   Epoch
	current atomic.Pointer[issuedCode]
}

type issuedCode struct {
	text  string
	epoch int64
	until time.Time
}

// New makes a code, and ends the one before.
func (o *OneTimeCode) New(ctx context.Context) (string, error) {
	epoch, err := o.Epoch.Now(ctx)
	if err != nil {
		return "", err
	}
	code := &issuedCode{rand.Text(), epoch, time.Now().Add(codeLife)}
	o.current.Store(code)
	return code.text, nil
}

func (o *OneTimeCode) open(ctx context.Context) *issuedCode {
	if code := o.current.Load(); code != nil && time.Now().Before(code.until) && o.Epoch.Is(ctx, code.epoch) {
		return code
	}
	return nil
}

// IsOpen reports whether a code is waiting to be used.
func (o *OneTimeCode) IsOpen(ctx context.Context) bool { return o.open(ctx) != nil }

// Take spends the code, if that is what was typed.
func (o *OneTimeCode) Take(ctx context.Context, typed string) bool {
	code := o.open(ctx)
	typed = asTyped.Replace(strings.ToUpper(strings.TrimSpace(typed)))
	return code != nil && subtle.ConstantTimeCompare([]byte(typed), []byte(code.text)) == 1 && o.current.CompareAndSwap(code, nil)
}
