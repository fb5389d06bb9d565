package tool

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/store"
)

// targets says what the call was about, in the home's words and never the caller's, which may be private.
func (c *Call) targets() string {
	if len(c.actions) > 0 || c.Home == nil {
		return strings.Join(c.actions, "; ")
	}
	return strings.Join(slices.Compact(slices.Clone(c.Home.Resolved())), ", ")
}

func (c *Call) newEntry(kind journal.Kind, outcome string) journal.Entry {
	return journal.Entry{
		ID: c.entry.ID, At: c.started, Kind: kind, GrantID: c.Grant.ID, Client: c.Grant.Name, Tool: c.tool.Name, Targets: c.targets(), Outcome: outcome,
		Contexts: strings.Join(c.contexts, " "),
	}
}

func (c *Call) noteContext(id string) {
	if id != "" {
		c.contexts = append(c.contexts, id)
	}
}

// recordWrite puts a write on disk before it is sent. What cannot be recorded is not done.
func (c *Call) recordWrite(ctx context.Context) error {
	entry := c.newEntry(journal.Write, journal.Sent)
	if err := c.runner.parts.Journal.Begin(ctx, &entry); err != nil && c.tool.IsBrake {
		c.runner.parts.Log.Error("A stop could not be journalled, and goes ahead.", "cause", err)
		return nil
	} else if err != nil {
		c.runner.parts.Log.Error("A write was refused, as it could not be journalled.", "cause", err)
		return fault.New(fault.Unavailable, "Hearthgate cannot write its journal, so nothing was sent.").WithHint("%s", cmp.Or(store.Trouble(err), "The owner should check for a full disk."))
	}
	c.entry = entry
	return nil
}

// end journals and logs the call, and gives its result.
func (c *Call) end(ctx context.Context, text string, err error) Result {
	c.record(ctx, err)
	if trouble := store.Trouble(err); trouble != "" && fault.Is(err, fault.Internal) {
		err = fault.New(fault.Unavailable, "%s", trouble)
	}
	if err != nil {
		return failure(err)
	}
	return Result{Text: text}
}

func (c *Call) record(ctx context.Context, err error) {
	why := &fault.Error{}
	if err != nil {
		why = fault.From(err)
	}
	entry := c.newEntry(journal.Read, cmp.Or(string(why.Code), journal.OK))
	entry.Took = time.Since(c.started)
	switch {
	case entry.ID != 0:
		entry.Kind = journal.Write
	case c.tool.Risk.Writes() || why.Code == fault.Forbidden || why.Code == fault.RateLimited:
		entry.Kind = journal.Refusal
	}
	// Other messages quote the caller.
	if why.Code == fault.ApprovalRequired || why.Code == fault.Conflict || why.Code == fault.Forbidden && len(c.actions) > 0 {
		entry.Detail = why.Message
	}

	level, attributes := slog.LevelDebug, []any{"tool", entry.Tool, "client", entry.Client, "outcome", entry.Outcome, "took", entry.Took}
	switch {
	case why.Code == fault.RateLimited:
		entry.Tool = "*"
		c.runner.parts.Journal.Count(entry)
		return
	case why.Code == fault.Internal:
		level, attributes = slog.LevelError, append(attributes, "cause", err)
	case c.tool.Risk.Writes():
		level, attributes = slog.LevelInfo, append(attributes, "targets", entry.Targets)
	}
	c.runner.parts.Journal.Add(entry)
	c.runner.parts.Log.Log(ctx, level, "Tool call.", attributes...)
}
