package hass

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	// MaxMessage is the most that the Supervisor's proxy passes on from Core.
	MaxMessage = 64 << 20

	handshakeTimeout = 10 * time.Second
)

// Dial opens and authenticates one socket. The caller must Close it.
func (c *Client) Dial(ctx context.Context) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()

	//nolint:bodyclose // websocket.Dial owns the body
	socket, response, err := websocket.Dial(ctx, c.endpoint.SocketURL(), &websocket.DialOptions{HTTPClient: c.http})
	if err != nil {
		return nil, dialFailure(response, err)
	}
	socket.SetReadLimit(MaxMessage)
	if err := authenticate(ctx, socket, c.token); err != nil {
		_ = socket.CloseNow()
		return nil, err
	}

	conn := startConn(context.WithoutCancel(ctx), socket, c.timing)
	// The Supervisor says auth_ok before it has reached Core, so only this first
	// answer proves that Core is there.
	err = conn.Query(ctx, Command{"type": "supported_features", "features": map[string]int{"coalesce_messages": 1}}, nil)
	if err != nil && !IsRefusal(err) {
		conn.Close()
		if errors.Is(err, ErrLost) {
			return nil, ErrDropped
		}
		return nil, err
	}
	return conn, nil
}

func dialFailure(response *http.Response, err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return because(ErrCertificate, err)
	}
	switch {
	case response == nil:
		return because(ErrUnreachable, err)
	case response.StatusCode >= http.StatusInternalServerError:
		return because(ErrGateway, err)
	case response.StatusCode == http.StatusForbidden:
		return because(ErrBanned, err)
	default:
		return because(ErrBadPath, err)
	}
}

func authenticate(ctx context.Context, socket *websocket.Conn, token string) error {
	var message struct {
		Type string `json:"type"`
	}
	if err := wsjson.Read(ctx, socket, &message); err != nil {
		return because(ErrUnreachable, err)
	}
	if message.Type != "auth_required" {
		return because(ErrBadPath, fmt.Errorf("greeted with %q", message.Type))
	}
	if err := wsjson.Write(ctx, socket, Command{"type": "auth", "access_token": token}); err != nil {
		return because(ErrUnreachable, err)
	}
	if err := wsjson.Read(ctx, socket, &message); err != nil {
		return because(ErrUnreachable, err)
	}
	if message.Type != "auth_ok" {
		return ErrBadToken
	}
	return nil
}
