package hass

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	fastjson "github.com/segmentio/encoding/json"
)

type message struct {
	ID     int             `json:"id"`
	Type   string          `json:"type"`
	Result json.RawMessage `json:"result"`
	Event  json.RawMessage `json:"event"`
	Error  *Refusal        `json:"error"`
}

func (c *Conn) read(ctx context.Context) error {
	for {
		_, reader, err := c.socket.Reader(ctx)
		if err != nil {
			return err
		}
		frame, err := io.ReadAll(heardReader{reader, &c.pulse})
		if err != nil {
			return err
		}
		c.pulse.busy.Store(true)
		err = c.dispatch(frame)
		c.pulse.beat()
		c.pulse.busy.Store(false)
		if err != nil {
			return fmt.Errorf("unreadable frame: %w", err)
		}
	}
}

// decode is several times as fast as encoding/json on a large home's registries. A RawMessage shares the text's memory.
// It must not be given a json.Number, or a map of lists that can hold null, which it reads otherwise.
func decode(text []byte, into any) error {
	rest, err := fastjson.Parse(text, into, fastjson.DontCopyRawMessage)
	if err == nil && len(rest) > 0 {
		return errors.New("more follows the JSON")
	}
	return err
}

// dispatch delivers a frame: one message, or several that Core coalesced.
func (c *Conn) dispatch(frame []byte) error {
	messages := make([]message, 1)
	var target any = &messages[0]
	if bytes.HasPrefix(bytes.TrimSpace(frame), []byte("[")) {
		target = &messages
	}
	if err := decode(frame, target); err != nil {
		return err
	}
	for _, m := range messages {
		c.mu.Lock()
		req := c.requests[m.ID]
		c.mu.Unlock()
		switch {
		case req == nil: // its caller gave up
		case m.Type != "event":
			select {
			case req.replies <- m:
			default: // a second reply must not block the reader
			}
		case req.onEvent != nil:
			req.onEvent(m.Event)
		}
	}
	return nil
}

// heardReader counts every piece of a long message as a sign of life.
type heardReader struct {
	io.Reader
	pulse *pulse
}

func (r heardReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.pulse.beat()
	}
	return n, err
}
