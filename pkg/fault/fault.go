// Package fault holds the errors that a client is allowed to see: a stable
// code, a safe message and a hint at what to do next. The cause is for the log.
package fault

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Code names a kind of failure. Clients rely on these spellings.
type Code string

// The codes. docs/tools.md explains each to clients.
const (
	InvalidArgument      Code = "invalid_argument"
	NotFound             Code = "not_found"
	Forbidden            Code = "forbidden"
	ConfirmationRequired Code = "confirmation_required"
	ApprovalRequired     Code = "approval_required"
	Conflict             Code = "conflict"
	RateLimited          Code = "rate_limited"
	Unavailable          Code = "unavailable"
	OutcomeUnknown       Code = "outcome_unknown"
	Failed               Code = "failed"
	TooLarge             Code = "too_large"
	Internal             Code = "internal"
)

// Error is a failure as the client sees it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// ApprovalID comes with ApprovalRequired.
	ApprovalID string `json:"approval_id,omitempty"`
	cause      error
}

// New makes an error. Pass anything that the caller typed through Quote.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid makes an invalid_argument error.
func Invalid(format string, args ...any) *Error { return New(InvalidArgument, format, args...) }

// WithHint returns a copy that says what to do next.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// WithCause returns a copy that wraps cause.
func (e *Error) WithCause(cause error) *Error {
	caused := *e
	caused.cause = cause
	return &caused
}

func (e *Error) Error() string {
	if e.cause == nil {
		return e.Message
	}
	return e.Message + " (" + e.cause.Error() + ")"
}

func (e *Error) Unwrap() error { return e.cause }

// From finds the coded error in err. Any other error becomes Internal, with its
// text withheld, since nobody has checked that it is safe to show.
func From(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	return New(Internal, "Hearthgate failed unexpectedly.").WithHint("Its log has the cause.").WithCause(err)
}

// Is reports whether err carries code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Quote quotes a short piece of the input, so an error never echoes a large one.
func Quote(input string) string { return strconv.Quote(Shorten(input, 60)) }

// Shorten cuts text to limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	for offset := range text {
		if limit == 0 {
			return text[:offset] + "…"
		}
		limit--
	}
	return text
}

// List joins the first few items, and counts the rest.
func List(items []string) string {
	const shown = 30
	short := make([]string, min(len(items), shown))
	for i := range short {
		short[i] = Shorten(items[i], 120)
	}
	list := strings.Join(short, ", ")
	if len(items) > shown {
		list += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return list
}
