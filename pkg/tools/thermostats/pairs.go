package thermostats

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

// pair is a thermostat with its schedule, and the automation between them. Those two are nil if it has none.
type pair struct {
	climate, schedule, automation *home.Entity
	// foreign says why it must not be given a schedule: it follows one that these tools cannot work with.
	foreign string
	// rivals has the other automations that set it.
	rivals []string
}

// pairs also finds the schedules that the owner has wired up: any automation that a schedule sets off,
// and that sets a thermostat from its temperature attribute.
func (f family) pairs(ctx context.Context, call *tool.Call) ([]pair, error) {
	automations, err := f.editor.Loaded(ctx, call.Access().Whole())
	if err != nil {
		return nil, err
	}
	var all []pair
	for climate := range call.Home.Entities("climate") {
		p := pair{climate: climate}
		for _, d := range automations {
			if automation := call.Access().Whole().Entity(d.Name); automation != nil && automation.Domain == "automation" && automation.State() != nil {
				p.consider(call, automation, d.Config)
			}
		}
		all = append(all, p)
	}
	return all, nil
}

func (p *pair) consider(call *tool.Call, automation *home.Entity, config *haconfig.Node) {
	setters := settersOf(config, p.climate)
	if len(setters) == 0 {
		return
	}
	schedule, readsBlocks := followedBy(call.Access().Whole(), config, setters)
	isOn, shown := automation.State().Value == "on", call.Home.Entity(automation.ID) != nil
	switch {
	case schedule == nil:
		if isOn && shown {
			p.rivals = append(p.rivals, automation.ID)
		}
	case !shown || call.Home.Entity(schedule.ID) == nil:
		p.foreign = p.climate.ID + " has a schedule that is not shown to this client. The owner can expose it and its automation."
	case !readsBlocks:
		if isOn {
			p.foreign = fmt.Sprintf("%s sets %s by %s, in a way of its own. get_schedule, save_helper and update_automation read and change those.", automation.ID, p.climate.ID, schedule.ID)
		}
	case p.automation == nil || p.automation.State().Value != "on": // one that is on wins over one that was left off
		p.schedule, p.automation = call.Home.Entity(schedule.ID), call.Home.Entity(automation.ID)
	}
}

// settersOf gives the data of each step that sets a thermostat's temperature.
func settersOf(automation *haconfig.Node, climate *home.Entity) (setters []*haconfig.Node) {
	haconfig.Walk(automation, haconfig.Facts{}, func(step haconfig.Step) {
		if step.Get("action", "service").String() == "climate.set_temperature" && slices.Contains(step.Mentions(), climate.ID) {
			setters = append(setters, step.Get("data", "data_template"))
		}
	})
	return setters
}

var readsTemperature = regexp.MustCompile(`['"]temperature['"]|attributes\.temperature\b`)

// followedBy gives the schedule that sets an automation off, and whether the setters take their temperature from its blocks.
func followedBy(v *home.View, automation *haconfig.Node, setters []*haconfig.Node) (schedule *home.Entity, readsBlocks bool) {
	sources := haconfig.NewScope(automation).Sources(setters...)
	for _, trigger := range haconfig.Triggers(automation) {
		for _, name := range trigger.Names {
			e := v.Entity(name)
			if e == nil || e.Domain != "schedule" || e.State() == nil {
				continue
			}
			if named := slices.Contains(slices.Collect(haconfig.Mentions(sources)), name); named || schedule == nil {
				schedule, readsBlocks = e, readsTemperature.MatchString(sources) && (named || strings.Contains(sources, "trigger."))
			}
		}
	}
	return schedule, readsBlocks
}

// choose finds the thermostats that ref names: all, one, the one of a schedule, or those of an area.
func (f family) choose(ctx context.Context, call *tool.Call, ref string) ([]pair, error) {
	all, err := f.pairs(ctx, call)
	if word := search.Key(ref); err != nil || word == "all" || word == "both" {
		return all, err
	}
	keep := func(wanted func(pair) bool) []pair {
		return slices.DeleteFunc(slices.Clone(all), func(p pair) bool { return !wanted(p) })
	}
	climate, missing := call.Home.Resolve(ref, "climate")
	if missing == nil {
		return keep(func(p pair) bool { return p.climate == climate }), nil
	}
	if schedule, err := call.Home.Resolve(ref, "schedule"); err == nil {
		if found := keep(func(p pair) bool { return p.schedule == schedule }); len(found) > 0 {
			return found, nil
		}
	}
	if area, err := call.Home.ResolveArea(ref); err == nil {
		if found := keep(func(p pair) bool { return p.climate.Area != nil && p.climate.Area.ID == area.ID }); len(found) > 0 {
			return found, nil
		}
	}
	return nil, missing
}

func (f family) chooseOne(ctx context.Context, call *tool.Call, ref string) (pair, error) {
	found, err := f.choose(ctx, call, ref)
	if err != nil {
		return pair{}, err
	}
	var ids []string
	for _, p := range found {
		if ids = append(ids, p.climate.ID); p.schedule == nil && len(found) > 1 || p.schedule != found[0].schedule {
			err = fault.Invalid("%s is %d thermostats.", fault.Quote(ref), len(found))
		}
	}
	if err != nil || len(found) == 0 {
		return pair{}, fault.Invalid("%s does not name one thermostat.", fault.Quote(ref)).WithHint("Pass one of: %s.", fault.List(ids))
	}
	return found[0], nil
}

// follower is the automation that passes a schedule's temperatures on. A block's unit outlasts a change of the home's.
// Core 2026.6 gives a thermostat no unit, so the home's is told from whether a degree of longitude comes in kilometres.
// In heat_cool mode the temperature is the top of the range if the block has a low end, and else its middle.
func follower(id string, climate *home.Entity, schedule string) (*haconfig.Node, error) {
	fill := strings.NewReplacer("CLIMATE", climate.ID, "SCHEDULE", schedule)
	inOwnUnit := func(value string) string {
		return fmt.Sprintf("{{ none if %[1]s is none else (%[1]s * 1.8 + 32) | round if stored == '°C' and own == '°F' "+
			"else ((%[1]s - 32) / 1.8) | round(1, 'half') if stored == '°F' and own == '°C' else %[1]s }}", "state_attr('SCHEDULE', '"+value+"')")
	}
	config, err := haconfig.ParseYAML(fill.Replace(`
description: Sets CLIMATE to the temperatures of SCHEDULE. Turn it off to pause the schedule.
triggers:
  - {trigger: state, entity_id: SCHEDULE}
  - {trigger: state, entity_id: CLIMATE, from: ["off", unavailable]}
  - {trigger: homeassistant, event: start}
conditions:
  - condition: template
    value_template: "{{ state_attr('SCHEDULE', 'temperature') is not none and states('CLIMATE') not in ['off', 'unavailable', 'fan_only', 'dry'] }}"
actions:
  - variables:
      stored: "{{ state_attr('SCHEDULE', 'unit') }}"
      own: "{{ state_attr('CLIMATE', 'temperature_unit') or ('°C' if distance(0, 0, 0, 1) > 100 else '°F') }}"
      wanted: "` + inOwnUnit("temperature") + `"
      low: "` + inOwnUnit("target_temp_low") + `"
      high: "` + inOwnUnit("target_temp_high") + `"
      half: "{{ (state_attr('CLIMATE', 'target_temp_high') | float(0) - state_attr('CLIMATE', 'target_temp_low') | float(0)) / 2 }}"
  - if: "{{ state_attr('CLIMATE', 'temperature') is none and state_attr('CLIMATE', 'target_temp_low') is not none }}"
    then:
      - action: climate.set_temperature
        target: {entity_id: CLIMATE}
        data:
          target_temp_low: "{{ wanted - half if low is none else low }}"
          target_temp_high: "{{ high if high is not none else wanted + half if low is none else wanted }}"
    else:
      - action: climate.set_temperature
        target: {entity_id: CLIMATE}
        data: {temperature: "{{ wanted }}"}
mode: queued
`))
	return config.Over(haconfig.MapOf("id", haconfig.NewText(id)).With("alias", haconfig.NewText(climate.Name+" follows its schedule"))), err
}
