package hass

import (
	"errors"

	"hearthgate/pkg/fault"
)

// Why there is no connection. Each reads differently, as each has its own cure.
var (
	ErrUnreachable = down("Home Assistant cannot be reached.", "Check that it is running. Hearthgate keeps trying.")
	ErrGateway     = down("Home Assistant is not ready: the proxy in front of it answers with a gateway error.",
		"It is probably starting. Hearthgate keeps trying.")
	ErrBadPath = down("The configured address has no Home Assistant WebSocket API.",
		"The owner should check the address: its port, and any path after it.")
	ErrCertificate = down("Home Assistant's TLS certificate is not trusted for the configured address.",
		"The owner should use the name that the certificate was issued for, or trust its issuer.")
	ErrBanned = down("Home Assistant, or a proxy in front of it, forbids connections from Hearthgate.",
		"The owner should look for Hearthgate's address in ip_bans.yaml.")
	ErrBadToken = down("Home Assistant rejected Hearthgate's access token.",
		"The owner should create a new long-lived access token and restart Hearthgate with it.")
	ErrDropped = down("Home Assistant accepted the token, then closed the connection.",
		"It is probably restarting. Hearthgate keeps trying.")
	ErrLost    = down("The connection to Home Assistant was lost.", "Hearthgate reconnects by itself. Try again shortly.")
	ErrStalled = down("Home Assistant has stopped answering.", "Try again shortly.")
	ErrTimeout = down("Home Assistant did not answer in time.", "Try again shortly.")
)

func down(message, hint string) *fault.Error {
	return fault.New(fault.Unavailable, "%s", message).WithHint("%s", hint)
}

// because adds the low-level cause for the log, and keeps errors.Is(err, reason) true.
func because(reason *fault.Error, cause error) error { return &causedError{reason, cause} }

type causedError struct {
	reason *fault.Error
	cause  error
}

func (e *causedError) Error() string   { return e.reason.WithCause(e.cause).Error() }
func (e *causedError) Unwrap() []error { return []error{e.reason, e.cause} }

// outcomeUnknown is the answer to a write that left here and was never answered.
func outcomeUnknown(why error) error {
	return fault.New(fault.OutcomeUnknown, "%s The command was sent once, and may or may not have taken effect.",
		fault.From(why).Message).
		WithHint("Check the result with a read before repeating it.").WithCause(why)
}

// Refusal is Core's own "no" to one command. The connection is fine.
type Refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Code }

// IsRefusal reports whether Core answered, and the answer was no.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// coded goes by Core's code alone, as its messages differ between releases.
func (r *Refusal) coded() error {
	said := fault.Shorten(r.Message, 400)
	var coded *fault.Error
	switch r.Code {
	case "invalid_format", "service_validation_error", "not_supported", "template_error":
		coded = fault.Invalid("Home Assistant refused: %s", said)
	case "not_found":
		coded = fault.New(fault.NotFound, "Home Assistant refused: %s", said)
	case "unauthorized", "not_allowed":
		coded = fault.New(fault.Unavailable, "Home Assistant does not permit Hearthgate's user to do this.").
			WithHint("It may need an administrator. Everything else still works.")
	case "unknown_command":
		coded = fault.New(fault.Unavailable, "Home Assistant does not offer this.").
			WithHint("The integration behind it is not loaded. Everything else still works.")
	case "timeout":
		coded = ErrTimeout
	default:
		coded = fault.New(fault.Failed, "Home Assistant reported an error: %s", said).
			WithHint("Part of the command may have taken effect. Check with a read before repeating it.")
	}
	return coded.WithCause(r)
}
