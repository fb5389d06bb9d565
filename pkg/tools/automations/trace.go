package automations

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// run is a trace of Core's, or its summary. Its variables are never shown: they can hold any entity's state, and approvals' nonces.
type run struct{ *haconfig.Node }

// listRuns gives the runs of one item, or with no key of all, the oldest first.
func listRuns(ctx context.Context, call *tool.Call, ref edit.Ref) (runs []run, err error) {
	arguments := map[string]any{"domain": ref.Kind}
	if ref.Key != "" {
		arguments["item_id"] = ref.Key
	}
	listed, err := call.Ask(ctx, "trace/list", arguments)
	for _, item := range listed.List() {
		runs = append(runs, run{item})
	}
	slices.SortStableFunc(runs, func(a, b run) int { return a.moment("start").Compare(b.moment("start")) })
	return runs, err
}

func (r run) moment(which string) time.Time {
	moment, _ := time.Parse(time.RFC3339, r.Get("timestamp").Get(which).String()) // a run under way has no finish
	return moment
}

func (r run) started(v *home.View) string { return v.Time(r.moment("start")) }

func (r run) outcome() string {
	switch execution := r.Get("script_execution").String(); {
	case r.Get("not_triggered") != nil:
		return "not_triggered"
	case r.Get("state").String() != "stopped":
		return "running"
	case execution == "error" || r.Get("error") != nil:
		return "failed"
	case execution == "finished" || execution == "cancelled":
		return execution
	case execution == "aborted":
		return "stopped"
	}
	return "not_run"
}

func (r run) errorText(call *tool.Call, config *haconfig.Node) string {
	return told(call, r.Get("error").String(), config)
}

func told(call *tool.Call, failure string, config *haconfig.Node) string {
	if call.Home.Narrowed() { // Core quotes what a template read
		return "Its error is not shown to this client."
	}
	return fault.Shorten(edit.Scrub(call, failure, config), 300)
}

type traceInput struct {
	edit.Identifier
	RunID tool.ID `json:"run_id,omitempty" jsonschema:"Default: the latest."`
}

type traceOutput struct {
	EntityID string   `json:"entity_id"`
	Outcome  string   `json:"outcome,omitempty"`
	Why      string   `json:"why,omitempty"`
	Started  string   `json:"started,omitempty"`
	Seconds  float64  `json:"seconds,omitempty"`
	Trigger  string   `json:"trigger,omitempty"`
	Steps    []string `json:"steps,omitempty"`
	// Others has the run_id, start and outcome of each other run that Core keeps.
	Others []string `json:"other_runs,omitempty"`
	Note   string   `json:"note,omitempty"`
}

const (
	maxSteps  = 40
	maxOthers = 10
)

func getTrace(ctx context.Context, call *tool.Call, in traceInput) (out traceOutput, err error) {
	entity, err := edit.FindItem(call.Home, edit.Automation, in.Which)
	if script, missing := edit.FindItem(call.Home, edit.Script, in.Which); err != nil && missing == nil {
		entity, err = script, nil
	}
	if err != nil {
		return out, err
	}
	ref := edit.RefOf(entity)
	if out.EntityID = entity.ID; ref.Key == "" {
		return out, fault.New(fault.Unavailable, "Home Assistant keeps no traces of %s, as it has no id.", entity.ID).WithHint("The owner can give it one in its YAML.")
	}
	runs, err := listRuns(ctx, call, ref)
	if err != nil {
		return out, err
	}
	slices.Reverse(runs)
	chosen := slices.IndexFunc(runs, func(r run) bool {
		return r.Get("run_id").String() == string(in.RunID) || in.RunID == "" && r.outcome() != "not_triggered"
	})
	for i, r := range runs {
		if i != chosen && len(out.Others) < maxOthers {
			out.Others = append(out.Others, r.Get("run_id").String()+" "+r.started(call.Home)+" "+r.outcome())
		}
	}
	switch {
	case chosen < 0 && in.RunID != "":
		return out, fault.New(fault.NotFound, "%s has no run %s.", entity.ID, fault.Quote(string(in.RunID))).WithHint("Home Assistant keeps the last five. Leave out run_id for the latest.")
	case chosen < 0 && entity.State() != nil && entity.State().Value == "off" && ref.Kind == edit.Automation:
		out.Note = "No run is on record, and it is turned off."
		return out, nil
	case chosen < 0:
		out.Note = "No run is on record: nothing has set it off lately."
		return out, nil
	}

	whole, err := call.Ask(ctx, "trace/get", map[string]any{"domain": ref.Kind, "item_id": ref.Key, "run_id": runs[chosen].Get("run_id")})
	if err != nil {
		return out, err
	}
	r := run{whole}
	out.Outcome, out.Started, out.Trigger = r.outcome(), r.started(call.Home), edit.Scrub(call, r.Get("trigger").String(), r.Get("config"))
	if finish := r.moment("finish"); !finish.IsZero() {
		out.Seconds = finish.Sub(r.moment("start")).Round(100 * time.Millisecond).Seconds()
	}
	out.Steps = r.steps(call)
	out.Why = r.why(call, out.Steps)
	if len(out.Steps) > maxSteps {
		out.Note = fmt.Sprintf("The first %d steps are left out.", len(out.Steps)-maxSteps)
		out.Steps = out.Steps[len(out.Steps)-maxSteps:]
	}
	return out, nil
}

func (r run) why(call *tool.Call, steps []string) string {
	var last string
	if len(steps) > 0 {
		last = steps[len(steps)-1]
	}
	switch execution := r.Get("script_execution").String(); {
	case r.outcome() == "failed":
		path, _, _ := strings.Cut(last, " ")
		return fmt.Sprintf("It failed at %s. %s", cmp.Or(path, "its start"), r.errorText(call, r.Get("config")))
	case r.outcome() == "running":
		return "It is at " + last + "."
	case execution == "failed_conditions":
		return "A condition did not hold: " + last + "."
	case execution == "aborted":
		return "It stopped at " + last + "."
	}
	return map[string]string{
		"cancelled":                     "It was stopped from outside: restarted by a new trigger, turned off or reloaded.",
		"failed_single":                 "It was running already, and its mode is single.",
		"failed_max_runs":               "It had as many runs under way as its max allows.",
		"disallowed_recursion_detected": "It would have run itself.",
	}[r.Get("script_execution").String()]
}

// steps tells of each step that was reached, in the order in which they last ran.
func (r run) steps(call *tool.Call) (lines []string) {
	config, trace := edit.Masked(call.Lens, r.Get("config")), r.Get("trace")
	lastOf := func(path string) *haconfig.Node { return trace.Get(path).Items[len(trace.Get(path).Items)-1] }
	paths := slices.DeleteFunc(slices.Clone(trace.Keys), func(path string) bool {
		return len(trace.Get(path).Items) == 0 || strings.HasPrefix(path, "trigger") || strings.Contains(path, "/entity_id/")
	})
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Compare(lastOf(a).Get("timestamp").String(), lastOf(b).Get("timestamp").String())
	})
	for _, path := range paths {
		line, visit := path, lastOf(path)
		step, spelled, err := tree.Find(config, path)
		if err != nil { // Core names a lone condition of an if as if it stood in a list of conditions
			step, spelled, err = tree.Find(config, strings.NewReplacer("/if/condition/", "/if/").Replace(path))
		}
		if err == nil && step.Is(haconfig.List) {
			continue // its items follow
		} else if err == nil {
			line = spelled + " " + tree.Label(step)
		}
		if times := len(trace.Get(path).Items); times > 1 {
			line += fmt.Sprintf(" ×%d", times)
		}
		if result := resultOf(call, visit, trace, path, step); result != "" {
			line += " → " + result
		}
		if errors := visit.Get("template_errors").Strings(); len(errors) > 0 {
			line += " (" + told(call, errors[0], r.Get("config")) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func resultOf(call *tool.Call, visit, trace *haconfig.Node, path string, step *haconfig.Node) string {
	result := visit.Get("result")
	switch {
	case visit.Get("error") != nil:
		return "error"
	case result.Get("enabled").String() == "false":
		return "disabled"
	case result.Get("timeout").String() == "true":
		return "timed out"
	case result.Get("choice") != nil:
		return result.Get("choice").Value
	case result.Get("result").String() != "false":
		return result.Get("result").String()
	}
	for i, id := range step.Get("entity_id").Strings() {
		compared := trace.Get(fmt.Sprintf("%s/entity_id/%d", path, i)).List()
		e := call.Home.ByKey(id)
		// A list from which a hidden entity was dropped no longer lines up, and an attribute could be a masked one.
		if len(compared) == 0 || e == nil || e.State() == nil || call.Home.Narrowed() || call.Lens.MasksKey(step.Get("attribute").String()) {
			continue
		}
		if found := compared[len(compared)-1].Get("result"); found.Get("result").String() == "false" && found.Get("state") != nil && call.Lens.State(e, e.State()) == e.State().Value {
			return fmt.Sprintf("false, as %s was %s", e.ID, fault.Shorten(string(call.Lens.Tree(found.Get("state")).JSON()), 60))
		}
	}
	return "false"
}
