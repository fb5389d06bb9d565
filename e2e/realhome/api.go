package realhome

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// These helpers do not use pkg/hass, so that tests learn Core's state by a route
// that shares no code with what they test.

// Object is a JSON object.
type Object = map[string]any

// Get reads a REST path into out.
func (h *Home) Get(ctx context.Context, path string, out any) error {
	return h.request(ctx, http.MethodGet, path, "", nil, out)
}

// Post sends body to a REST path, and reads the answer into out, if not nil.
func (h *Home) Post(ctx context.Context, path string, body, out any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return h.request(ctx, http.MethodPost, path, "application/json", encoded, out)
}

// Delete deletes at a REST path.
func (h *Home) Delete(ctx context.Context, path string) error {
	return h.request(ctx, http.MethodDelete, path, "", nil, nil)
}

// Render has Core render a template.
func (h *Home) Render(ctx context.Context, template string, variables Object) (text string, err error) {
	var rendered bytes.Buffer
	err = h.Post(ctx, "/api/template", Object{"template": template, "variables": variables}, &rendered)
	return rendered.String(), err
}

func (h *Home) request(ctx context.Context, method, path, contentType string, body []byte, out any) error {
	request, err := http.NewRequestWithContext(ctx, method, h.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Close = true // Core may have restarted since the last request
	request.Header.Set("Content-Type", contentType)
	if h.Token != "" {
		request.Header.Set("Authorization", "Bearer "+h.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	case out == nil:
		return nil
	}
	if text, wanted := out.(*bytes.Buffer); wanted {
		text.Write(answer)
		return nil
	}
	return json.Unmarshal(answer, out)
}

// Command sends one WebSocket command, and reads its result into out, if not nil.
func (h *Home) Command(ctx context.Context, command Object, out any) error {
	socket, result, err := h.open(ctx, command)
	if err != nil {
		return err
	}
	defer socket.CloseNow() //nolint:errcheck // the answer is in hand
	if out == nil {
		return nil
	}
	return json.Unmarshal(result, out)
}

// Subscribe sends a command, and gives the socket on which its events follow. The caller must close it.
func (h *Home) Subscribe(ctx context.Context, command Object) (*websocket.Conn, error) {
	socket, _, err := h.open(ctx, command)
	return socket, err
}

func (h *Home) open(ctx context.Context, command Object) (*websocket.Conn, json.RawMessage, error) {
	socket, _, err := websocket.Dial(ctx, h.URL+"/api/websocket", nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, nil, err
	}
	socket.SetReadLimit(-1)
	command["id"] = 1
	var reply struct {
		Success       bool
		Result, Error json.RawMessage
	}
	err = wsjson.Read(ctx, socket, &reply)
	for _, message := range []Object{{"type": "auth", "access_token": h.Token}, command} {
		if err == nil {
			err = wsjson.Write(ctx, socket, message)
		}
		if err == nil {
			err = wsjson.Read(ctx, socket, &reply)
		}
	}
	if err == nil && !reply.Success {
		err = fmt.Errorf("%s: %s", command["type"], reply.Error)
	}
	if err != nil {
		_ = socket.CloseNow()
		return nil, nil, err
	}
	return socket, reply.Result, nil
}

// Flow runs an integration's config flow, answering each of its steps in turn.
func (h *Home) Flow(ctx context.Context, handler string, answers ...Object) error {
	const flows = "/api/config/config_entries/flow"
	var step Object
	err := h.Post(ctx, flows, Object{"handler": handler}, &step)
	for _, answer := range answers {
		if err == nil {
			err = h.Post(ctx, fmt.Sprintf("%s/%s", flows, step["flow_id"]), answer, &step)
		}
	}
	if err == nil && step["type"] != "create_entry" {
		return fmt.Errorf("the %s flow ended with %v", handler, step)
	}
	return err
}
