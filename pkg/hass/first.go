package hass

import (
	"context"
	"encoding/json"
	"time"
)

const unsubscribeWait = time.Second

// First is for a subscription that is used as a question. It gives the first event that is wanted, and unsubscribes.
// wanted is called by the socket's reader, and must not block.
func (c *Client) First(ctx context.Context, command Command, wanted func(json.RawMessage) bool) (event json.RawMessage, err error) {
	conn := c.conn.Load()
	if conn == nil {
		return nil, ErrUnreachable
	}
	events := make(chan json.RawMessage, 1)
	req := &request{onEvent: func(event json.RawMessage) {
		if len(events) == 0 && wanted(event) {
			events <- event
		}
	}}
	unanswered, err := conn.exchange(ctx, command, req, nil)
	if err == nil || unanswered {
		defer conn.unsubscribe(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	select {
	case event = <-events:
		return event, nil
	case <-ctx.Done():
		return nil, because(ErrTimeout, ctx.Err())
	case <-conn.closed:
		return nil, conn.Err()
	}
}

// unsubscribe does not wait for Core's answer, which says nothing.
func (c *Conn) unsubscribe(ctx context.Context, req *request) {
	c.forget(req)
	c.mu.Lock()
	body, _ := json.Marshal(Command{"type": "unsubscribe_events", "subscription": req.id}) // it holds nothing that could fail
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), unsubscribeWait)
	defer cancel()
	select {
	case c.outbox <- &request{body: body, dropped: true}:
	case <-ctx.Done():
	case <-c.closed:
	}
}
