package hass

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"hearthgate/pkg/fault"
)

// REST makes one request to a path under /api, such as "/config". It sends body
// as JSON and decodes the answer into out; either may be nil. Any method but GET
// is a write: it is sent once, and unanswered it is outcome_unknown.
func (c *Client) REST(ctx context.Context, method, path string, body, out any) error {
	var payload io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return fmt.Errorf("encode %s %s: %w", method, path, err)
		}
		payload = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint.String()+"/api"+path, payload)
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")

	status, answer, err := c.roundTrip(request)
	switch {
	case err != nil && method != http.MethodGet && !errors.Is(err, ErrUnreachable):
		return outcomeUnknown(err)
	case err != nil:
		return err
	case status >= http.StatusMultipleChoices:
		return restRefusal(status, answer).coded()
	case out == nil:
		return nil
	}
	if err := json.Unmarshal(answer, out); err != nil {
		return fmt.Errorf("decode %s %s: %w", method, path, err)
	}
	return nil
}

func (c *Client) roundTrip(request *http.Request) (status int, answer []byte, err error) {
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(io.LimitReader(response.Body, MaxMessage+1))
	}
	netErr, _ := errors.AsType[*net.OpError](err)
	switch {
	case netErr != nil && netErr.Op == "dial":
		return 0, nil, because(ErrUnreachable, err)
	case err != nil && request.Context().Err() != nil:
		return 0, nil, because(ErrTimeout, err)
	case err != nil:
		return 0, nil, because(ErrLost, err)
	case len(answer) > MaxMessage:
		return 0, nil, fault.New(fault.TooLarge, "Home Assistant's answer is over 64 MiB.")
	case response.StatusCode >= http.StatusBadGateway:
		return 0, nil, ErrGateway
	}
	return response.StatusCode, answer, nil
}

// restRefusal puts an HTTP status in the WebSocket's terms.
func restRefusal(status int, answer []byte) *Refusal {
	refusal := &Refusal{Message: http.StatusText(status)}
	var body struct {
		Message string
		Errors  json.RawMessage // of a form, by field
	}
	_ = json.Unmarshal(answer, &body) // only some errors have a JSON body
	refusal.Message = cmp.Or(body.Message, string(body.Errors), refusal.Message)
	switch status {
	case http.StatusBadRequest:
		refusal.Code = "invalid_format"
	case http.StatusUnauthorized, http.StatusForbidden:
		refusal.Code = "unauthorized"
	case http.StatusNotFound:
		refusal.Code = "not_found"
	default:
		refusal.Code = "unknown_error"
	}
	return refusal
}
