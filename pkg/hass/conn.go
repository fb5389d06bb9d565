package hass

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/coder/websocket"

	"hearthgate/pkg/fault"
)

// maxCommand is the size at which Core closes the socket instead of answering.
const maxCommand = 4 << 20

// Command is a WebSocket command without its id.
type Command map[string]any

// Conn is one authenticated socket. It is safe for concurrent use.
type Conn struct {
	socket  *websocket.Conn
	pulse   pulse
	closed  <-chan struct{}
	cause   func() error
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	outbox  chan *request

	mu       sync.Mutex
	requests map[int]*request // awaiting a reply, or subscribed
}

type request struct {
	body    []byte
	id      int // set by the writer, under Conn.mu
	dropped bool
	replies chan message
	onEvent func(json.RawMessage)
}

func startConn(ctx context.Context, socket *websocket.Conn, timing Timing) *Conn {
	ctx, end := context.WithCancelCause(ctx)
	c := &Conn{
		socket:   socket,
		closed:   ctx.Done(),
		cause:    func() error { return context.Cause(ctx) },
		end:      end,
		outbox:   make(chan *request),
		requests: map[int]*request{},
	}
	c.pulse.start(timing)
	c.workers.Go(func() { end(because(ErrLost, c.read(ctx))) })
	c.workers.Go(func() { end(because(ErrLost, c.write(ctx))) })
	c.workers.Go(func() { end(c.watch(ctx)) })
	return c
}

// Close ends the socket, fails pending calls, and waits until no handler runs.
func (c *Conn) Close() {
	c.end(ErrLost)
	_ = c.socket.CloseNow()
	c.workers.Wait()
}

// Done is closed once the socket is gone.
func (c *Conn) Done() <-chan struct{} { return c.closed }

// Err says why the socket is gone, or is nil while it is open.
func (c *Conn) Err() error { return c.cause() }

// Query sends a command that changes nothing, and decodes its result into out, if not nil.
func (c *Conn) Query(ctx context.Context, command Command, out any) error {
	_, err := c.exchange(ctx, command, &request{}, out)
	return err
}

// Write sends a command that changes something, once. If no answer comes, the
// error is outcome_unknown; unavailable means that nothing was sent.
func (c *Conn) Write(ctx context.Context, command Command, out any) error {
	if c.Stalled() {
		return ErrStalled
	}
	unanswered, err := c.exchange(ctx, command, &request{}, out)
	if refusal, ok := errors.AsType[*Refusal](err); unanswered || ok && refusal.Code == "timeout" {
		return outcomeUnknown(err)
	}
	return err
}

// Subscribe calls onEvent for each event until the socket closes. Events and
// replies are delivered in wire order by one goroutine, so a call returns only
// after the events before its reply were handled, and onEvent must not block.
func (c *Conn) Subscribe(ctx context.Context, command Command, onEvent func(json.RawMessage)) error {
	_, err := c.exchange(ctx, command, &request{onEvent: onEvent}, nil)
	return err
}

// exchange reports unanswered when the command may have reached Core.
func (c *Conn) exchange(ctx context.Context, command Command, req *request, out any) (unanswered bool, err error) {
	body, err := json.Marshal(command)
	if err != nil {
		return false, fmt.Errorf("encode %v: %w", command["type"], err)
	}
	if len(body) > maxCommand-len(`"id":2147483647,`) {
		return false, fault.New(fault.TooLarge, "Home Assistant accepts no command over 4 MiB.")
	}
	if ctx.Err() != nil {
		return false, because(ErrTimeout, ctx.Err())
	}

	req.body, req.replies = body, make(chan message, 1)
	select {
	case c.outbox <- req:
	case <-ctx.Done():
		return false, because(ErrTimeout, ctx.Err())
	case <-c.closed:
		return false, c.Err()
	}

	reply, err := c.await(ctx, req)
	if err != nil || reply.Error != nil || req.onEvent == nil {
		c.forget(req)
	}
	switch {
	case err != nil:
		return true, err
	case reply.Error != nil:
		return false, reply.Error.coded()
	case out == nil:
		return false, nil
	}
	if err := decode(reply.Result, out); err != nil {
		unreadable := &Refusal{Code: "unreadable", Message: fmt.Sprintf("its answer to %v has an unexpected form", command["type"])}
		return false, fmt.Errorf("%w: %w", unreadable.coded(), err)
	}
	return false, nil
}

func (c *Conn) await(ctx context.Context, req *request) (message, error) {
	var err error
	select {
	case reply := <-req.replies:
		return reply, nil
	case <-ctx.Done():
		err = because(ErrTimeout, ctx.Err())
	case <-c.closed:
		err = c.Err()
	}
	select {
	case reply := <-req.replies: // it arrived just before the end
		return reply, nil
	default:
		return message{}, err
	}
}

func (c *Conn) forget(req *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	req.dropped = true
	delete(c.requests, req.id)
}

// write is the only sender, because Core wants ids to rise in wire order, and
// because a caller's deadline ending in mid-frame would close the socket for all.
func (c *Conn) write(ctx context.Context) error {
	for id := 1; ; id++ {
		var req *request
		select {
		case req = <-c.outbox:
		case <-ctx.Done():
			return ctx.Err()
		}

		c.mu.Lock()
		req.id = id
		if !req.dropped {
			c.requests[id] = req
		}
		c.mu.Unlock()

		frame := append([]byte(`{"id":`+strconv.Itoa(id)+`,`), req.body[1:]...)
		if err := c.socket.Write(ctx, websocket.MessageText, frame); err != nil {
			return err
		}
	}
}
