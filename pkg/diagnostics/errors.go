package diagnostics

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
)

// Trouble is what one integration has logged since Core started.
type Trouble struct {
	Integration      string
	Errors, Warnings int
	Exceptions       []string
	First, Last      time.Time
}

type logEntry struct {
	Logger    string  `json:"name"`
	Level     string  `json:"level"`
	Source    []any   `json:"source"`
	Exception string  `json:"exception"`
	Count     int     `json:"count"`
	First     float64 `json:"first_occurred"`
	Last      float64 `json:"timestamp"`
}

type integration struct {
	Domain  string   `json:"domain"`
	Loggers []string `json:"loggers"`
}

// Troubles sums up Core's list of problems, the most errors first.
func (e *Engine) Troubles(ctx context.Context) ([]Trouble, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var entries []logEntry
	var loaded, configured []integration
	for name, into := range map[string]any{"system_log/list": &entries, "manifest/list": &loaded, "config_entries/get": &configured} {
		if err := e.Core.Query(ctx, hass.Command{"type": name}, into); hass.IsRefusal(err) {
			return nil, fault.New(fault.Unavailable, "Home Assistant would not give its list of problems.").WithHint("That takes an administrator's token, and the system_log integration.")
		} else if err != nil {
			return nil, err
		}
	}
	return troublesOf(entries, append(loaded, configured...)), nil
}

func troublesOf(entries []logEntry, known []integration) []Trouble {
	byName := map[string]Trouble{}
	for _, entry := range entries {
		name, first, last := entry.owner(known), time.Unix(int64(entry.First), 0), time.Unix(int64(entry.Last), 0)
		t := byName[name]
		if t.Integration, t.Last = name, latest(t.Last, last); t.First.IsZero() || first.Before(t.First) {
			t.First = first
		}
		*map[bool]*int{true: &t.Warnings, false: &t.Errors}[entry.Level == "WARNING"] += entry.Count
		if kind := exceptionType(entry.Exception); kind != "" && !slices.Contains(t.Exceptions, kind) && len(t.Exceptions) < 5 {
			t.Exceptions = append(t.Exceptions, kind)
		}
		byName[name] = t
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Trouble) int {
		return cmp.Or(b.Errors-a.Errors, b.Warnings-a.Warnings, cmp.Compare(a.Integration, b.Integration))
	})
}

var componentName = regexp.MustCompile(`components[./]([a-z0-9_]+)`)

// owner is only ever a name that Core lists as an integration, as a logger's name can hold a host or a user.
func (entry logEntry) owner(known []integration) string {
	file := ""
	if len(entry.Source) > 0 {
		file, _ = entry.Source[0].(string)
	}
	named := func(text string) func(integration) bool {
		found := componentName.FindStringSubmatch(text)
		return func(i integration) bool { return found != nil && i.Domain == found[1] }
	}
	byLibrary := func(i integration) bool {
		return slices.ContainsFunc(i.Loggers, func(library string) bool { return strings.HasPrefix(entry.Logger+".", library+".") })
	}
	for _, matches := range []func(integration) bool{named(entry.Logger), byLibrary, named(file)} {
		if i := slices.IndexFunc(known, matches); i >= 0 {
			return known[i].Domain
		}
	}
	return map[bool]string{true: "homeassistant", false: "other"}[strings.HasPrefix(entry.Logger+".", "homeassistant.")]
}

var (
	// raised is the line after a traceback's last frame. What follows its colon is the message, and is never read.
	raised    = regexp.MustCompile(`(?m)^  .*\n(?:[\w.<>]+\.)?(\w+)(?::|$)`)
	className = regexp.MustCompile(`^(?:[A-Z]{1,5}[a-z]{2,14}){0,5}[A-Z]{0,5}(?:Error|Exception|Timeout|Failed|Failure|NotReady|NotFound|Invalid|Unauthorized|Warning|Group)$|^gaierror$`)
)

// exceptionType gives that of the first traceback, which is the root of a chain, and comes before any message.
func exceptionType(traceback string) string {
	found := raised.FindStringSubmatch(traceback)
	switch {
	case traceback == "":
		return ""
	case found == nil || !strings.HasPrefix(traceback, "Traceback") || !className.MatchString(found[1]):
		return "other"
	}
	return found[1]
}
