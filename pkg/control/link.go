package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
)

// frame is one line. A reply has the id of its request, and the status that followed from it.
type frame struct {
	Start   *Start   `json:"start,omitempty"`
	Status  *Status  `json:"status,omitempty"`
	ID      int64    `json:"id,omitempty"`
	Request *Request `json:"request,omitempty"`
	Refusal *Notice  `json:"refusal,omitempty"`
}

type sender struct {
	mu   sync.Mutex
	conn io.Writer
}

func (s *sender) send(build func() frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return json.NewEncoder(s.conn).Encode(build()) // built under the lock, so statuses go out in order
}

// Manager is what answers a server.
type Manager interface {
	Status() Status
	Do(ctx context.Context, request Request) error
}

// Serve is the manager's end. It sends start, then the status after each signal on
// changed, and answers requests. It returns once the caller or the server has closed conn.
func Serve(ctx context.Context, conn io.ReadWriter, start Start, manager Manager, changed <-chan struct{}) {
	out := &sender{conn: conn}
	status := func() frame { return frame{Status: new(manager.Status())} }
	start.Contract, start.Status = Contract, manager.Status()
	if out.send(func() frame { return frame{Start: &start} }) != nil {
		return
	}

	closed := make(chan struct{})
	var pusher sync.WaitGroup
	defer pusher.Wait()
	defer close(closed)
	pusher.Go(func() {
		for {
			select {
			case <-changed:
				_ = out.send(status) // the reader notices a dead link
			case <-closed:
				return
			}
		}
	})

	for lines := json.NewDecoder(conn); ; {
		var in frame
		if lines.Decode(&in) != nil {
			return
		}
		if in.Request == nil {
			continue
		}
		err := manager.Do(ctx, *in.Request)
		_ = out.send(func() frame {
			reply := status()
			if reply.ID = in.ID; err != nil {
				reply.Refusal = new(NoticeOf(err))
			}
			return reply
		})
	}
}

// NoticeOf finds the Notice in err, or makes one of its text.
func NoticeOf(err error) Notice {
	if notice, ok := errors.AsType[Notice](err); ok {
		return notice
	}
	return Notice{Text: err.Error()}
}

// Link is the server's end.
type Link struct {
	Start Start

	lines   *json.Decoder
	out     sender
	status  atomic.Pointer[Status]
	lastID  atomic.Int64
	waiting sync.Map // request id to chan *Notice
}

// Accept reads the manager's first message.
func Accept(conn io.ReadWriter) (*Link, error) {
	link := &Link{lines: json.NewDecoder(conn), out: sender{conn: conn}}
	var first frame
	if err := link.lines.Decode(&first); err != nil {
		return nil, fmt.Errorf("read from the manager: %w", err)
	}
	if first.Start == nil || first.Start.Contract < Contract {
		return nil, fmt.Errorf("this build needs a manager that speaks contract %d: update the add-on", Contract)
	}
	link.Start = *first.Start
	link.status.Store(&first.Start.Status)
	return link, nil
}

// Listen passes each new status to apply, and returns when the link closes.
func (l *Link) Listen(apply func(Status)) {
	for {
		var in frame
		if l.lines.Decode(&in) != nil {
			return
		}
		if in.Status != nil {
			l.status.Store(in.Status)
			apply(*in.Status)
		}
		if waiter, found := l.waiting.LoadAndDelete(in.ID); found {
			waiter.(chan *Notice) <- in.Refusal //nolint:forcetypeassert // Do stores nothing else
		}
	}
}

// Status is the last that the manager sent.
func (l *Link) Status() Status { return *l.status.Load() }

// Do asks the manager for something. When it returns, Status reflects it.
func (l *Link) Do(ctx context.Context, request Request) error {
	id, answer := l.lastID.Add(1), make(chan *Notice, 1)
	l.waiting.Store(id, answer)
	defer l.waiting.Delete(id)
	if err := l.out.send(func() frame { return frame{ID: id, Request: &request} }); err != nil {
		return fmt.Errorf("ask the manager: %w", err)
	}
	select {
	case refusal := <-answer:
		if refusal != nil {
			return *refusal
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
