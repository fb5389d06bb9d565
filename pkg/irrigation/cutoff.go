package irrigation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// A bare valve's end is a timer in Core, and an automation that closes every such valve when the timer
// finishes, or when Core starts without it running. A delay in a script would be lost with Core.

const (
	timerKey      = "hearthgate_watering"
	automationKey = "hearthgate_watering_cut_off"
	// cutOffMargin lets our own stop come first, although Core's timer can end a second early.
	cutOffMargin = 2 * time.Second
)

func isCutOff(e *home.Entity) bool {
	return e.Domain == "timer" && e.Entry.UniqueID == timerKey || e.Domain == "automation" && e.Entry.UniqueID == automationKey
}

func cutOffPart(v *home.View, domain string) *home.Entity {
	for e := range v.Entities(domain) {
		if isCutOff(e) && !e.Abandoned() {
			return e
		}
	}
	return nil
}

func bareOf(zones []Zone) []Zone {
	return slices.DeleteFunc(slices.Clone(zones), func(z Zone) bool { return z.Kind != Bare })
}

// cutOffConfig has a branch for each valve, as one that is offline must be waited for, and must not hold up the others.
func cutOffConfig(v *home.View, timer string, zones []Zone) (*haconfig.Node, error) {
	var branches strings.Builder
	for _, z := range bareOf(zones) {
		for _, stop := range z.StopActions(v) {
			branches.WriteString(strings.NewReplacer("VALVE", stop.IDs()[0], "CLOSE", stop.Name()).Replace(`
      - repeat:
          sequence:
            - wait_template: "{{ states('VALVE') != 'unavailable' and states['VALVE'] is not none }}"
              timeout: "24:00:00"
            - if: "{{ not is_state('TIMER', 'active') }}"
              then:
                - {action: CLOSE, target: {entity_id: VALVE}, continue_on_error: true}
                - wait_template: "{{ states('VALVE') in ['closed', 'off'] }}"
                  timeout: 10
          until: "{{ states('VALVE') in ['closed', 'off'] or is_state('TIMER', 'active') or repeat.index >= 360 }}"`))
		}
	}
	return haconfig.ParseYAML(strings.ReplaceAll(`
id: `+automationKey+`
alias: Hearthgate watering cut-off
description: Closes the irrigation valves if Hearthgate does not. Hearthgate opens none while this is changed or turned off.
triggers:
  - {trigger: event, event_type: timer.finished, event_data: {entity_id: TIMER}}
  - {trigger: homeassistant, event: start}
conditions:
  - {condition: template, value_template: "{{ not is_state('TIMER', 'active') }}"}
actions:
  - parallel:`+branches.String()+`
mode: restart
`, "TIMER", timer))
}

// CutOffHolds reports whether Core has the timer and the automation just as they must be, or needs none.
func (e *Engine) CutOffHolds(ctx context.Context, v *home.View) bool {
	if len(bareOf(e.Zones())) == 0 {
		return true
	}
	timer, automation := cutOffPart(v, "timer"), cutOffPart(v, "automation")
	if timer == nil || automation == nil || timer.State().JSON("restore") != "true" || automation.State().Value != "on" {
		return false
	}
	// It may well name a valve that has left the home since.
	running, err := e.Configs.Running(ctx, automation.ID)
	wanted, _ := cutOffConfig(v, timer.ID, e.Zones()) // with none, it differs
	if err != nil || wanted == nil || !tree.Same(running.Without("actions"), wanted.Without("actions")) || len(running.Get("actions").List()) != 1 {
		return false
	}
	branches := func(config *haconfig.Node) []*haconfig.Node {
		return config.Get("actions").List()[0].Get("parallel").List()
	}
	return !slices.ContainsFunc(branches(wanted), func(branch *haconfig.Node) bool {
		return !slices.ContainsFunc(branches(running), func(other *haconfig.Node) bool { return tree.Same(branch, other) })
	})
}

var errNoCutOff = fault.New(fault.Conflict, "The cut-off in Home Assistant is missing, changed or turned off, so no valve is opened.").
	WithHint("The owner can put it back with Save on Hearthgate's Irrigation page.")

// installCutOff makes, renews or removes the timer and the automation, as an edit that can be undone.
func (e *Engine) installCutOff(ctx context.Context, v *home.View, zones []Zone, who string) error {
	timerID := "timer." + timerKey
	if timer := cutOffPart(v, "timer"); timer != nil {
		timerID = timer.ID
	}
	timer := edit.Step{Ref: edit.Ref{Kind: "timer", Key: timerKey}, Name: timerID}
	automation := edit.Step{Ref: edit.Ref{Kind: edit.Automation, Key: automationKey}, Name: "automation." + automationKey}
	isNeeded := slices.ContainsFunc(bareOf(zones), func(z Zone) bool { return z.Entity(v) != nil })
	if !isNeeded && cutOffPart(v, "timer") == nil && cutOffPart(v, "automation") == nil {
		return nil
	}
	var err error
	for _, step := range []*edit.Step{&timer, &automation} {
		if step.Before, err = e.Editor.Read(ctx, step.Ref); err != nil {
			return err
		}
	}
	plan := edit.Plan{Summary: "remove the watering cut-off", Steps: []edit.Step{automation, timer}}
	if isNeeded {
		if timer.After = haconfig.MapOf("name", haconfig.NewText("Hearthgate watering")).Over(timer.Before).With("restore", haconfig.NewBool(true)); timer.Before == nil {
			timer.Settings = haconfig.MapOf("entity_id", haconfig.NewText(timerID))
		}
		if automation.After, err = cutOffConfig(v, timerID, zones); err != nil {
			return fmt.Errorf("write the cut-off: %w", err)
		}
		plan = edit.Plan{Summary: "set up the watering cut-off", Steps: []edit.Step{timer, automation}}
	}
	result, err := e.Editor.CommitAsOwner(ctx, e.Journal, who, "watering_cut_off", plan)
	switch {
	case err != nil:
		return err
	case result.Status != edit.Completed && result.Status != edit.Unchanged:
		return fault.New(fault.Failed, "%s", result.Note)
	}
	if loaded := cutOffPart(v, "automation"); isNeeded && loaded != nil && loaded.State().Value == "off" {
		return e.send(ctx, action.On(loaded, "turn_on", nil))
	}
	return nil
}

func startTimer(timer *home.Entity, leg Leg) action.Action {
	return action.On(timer, "start", action.Data{"duration": leg.Seconds + int(cutOffMargin.Seconds())})
}
