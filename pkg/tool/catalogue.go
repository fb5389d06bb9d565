package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"hearthgate/pkg/fault"
)

// catalogueName is the family that stands in for what the compact listing leaves out.
const catalogueName = "catalogue"

// dispatchers maps each risk to the tool that runs it. There is one for each set
// of hints, so a client that trusts reads cannot be led into a write.
var dispatchers = map[Risk]string{
	Read:        "call_read_tool",
	Diagnose:    "call_read_tool",
	Write:       "call_write_tool",
	Destructive: "call_destructive_tool",
}

func (r *Registry) catalogueFamily() Family {
	return Family{Name: catalogueName, Title: "Finding and calling other tools", Tools: []*Tool{
		New(Spec{
			Name: "find_tools", Title: "Find tools", Risk: Read, Everyday: true,
			Doc: "Finds the tools that are not listed, such as for locks, alarms, notifications, weather, calendars, lists, statistics, energy and solar, heating schedules, media, vacuums, watering, health, " +
				"and editing or debugging automations, scripts, scenes, helpers, dashboards and areas, " +
				"and gives their arguments. With no query, names them all.",
		}, r.findTools),
		dispatcher(Read, "Run a read-only tool", "Runs a read-only tool from find_tools."),
		dispatcher(Write, "Run a write tool", "Runs a write tool from find_tools."),
		dispatcher(Destructive, "Run a destructive tool", "Runs a destructive tool from find_tools. Unless confirmed, only previews."),
	}}
}

type dispatchInput struct {
	Name      ID     `json:"name" jsonschema:"The tool's name."`
	Arguments Object `json:"arguments,omitempty"`
}

func dispatcher(risk Risk, title, doc string) *Tool {
	t := New[dispatchInput, None](Spec{Name: dispatchers[risk], Title: title, Doc: doc, Risk: risk, Everyday: true}, nil)
	t.dispatches = true
	return t
}

// dispatch finds the tool that a dispatcher was asked to run, and its arguments.
func (r *Registry) dispatch(dispatcher *Tool, arguments []byte) (*Tool, json.RawMessage, error) {
	var in dispatchInput
	if err := json.Unmarshal(arguments, &in); err != nil {
		return nil, nil, fmt.Errorf("decode checked arguments: %w", err)
	}
	t, err := r.Lookup(string(in.Name))
	switch {
	case err != nil:
		return nil, nil, err
	case t.dispatches:
		return nil, nil, fault.Invalid("%s cannot run %s.", dispatcher.Name, t.Name).WithHint("Name the tool itself.")
	case dispatchers[t.Risk] != dispatcher.Name:
		return nil, nil, fault.New(fault.Forbidden, "%s is a %s tool, which %s does not run.", t.Name, t.Risk, dispatcher.Name).
			WithHint("Use %s.", dispatchers[t.Risk])
	}
	return t, json.RawMessage(in.Arguments), nil
}

type findInput struct {
	Query string `json:"query,omitempty" max:"120" jsonschema:"A name, or what you want to do."`
	Limit int    `json:"limit,omitempty" min:"1" max:"20" default:"3"`
	Cursor
}

type foundTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	RunWith     string          `json:"run_with"`
	Schema      json.RawMessage `json:"arguments"`
}

type findOutput struct {
	Tools Rows `json:"tools"`
	// Names holds every tool, by the dispatcher that runs it.
	Names map[string][]string `json:"names,omitempty"`
	Page
}

func (r *Registry) findTools(_ context.Context, call *Call, in findInput) (out findOutput, err error) {
	offered := func(t *Tool) bool { return t.Family != catalogueName && call.runner.offers(t, call.Grant, call.Home) }
	var found []*Tool
	for _, doc := range r.index.SearchAny(in.Query, func(doc int) bool { return offered(r.tools[doc]) }) {
		found = append(found, r.tools[doc])
	}
	out.Tools, out.Page, err = Paginate(found, in.Cursor, in.Limit, func(t *Tool) string { return t.Name }, func(t *Tool) any {
		return foundTool{t.Name, t.Doc, dispatchers[t.Risk], t.Schema}
	})
	if len(found) == 0 {
		out.Note = "Ask for one of these names to see its arguments."
		out.Names = map[string][]string{}
		for _, t := range slices.DeleteFunc(slices.Clone(r.tools), func(t *Tool) bool { return !offered(t) }) {
			out.Names[dispatchers[t.Risk]] = append(out.Names[dispatchers[t.Risk]], t.Name)
		}
	}
	return out, err
}
