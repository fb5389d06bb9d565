// Package control holds the tools that operate devices. Each turns its arguments
// into an action; bounds, guards and verification belong to the call path.
package control

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/tool"
)

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "control", Title: "Device control", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "turn_on", Title: "Turn on", Risk: tool.Write, Idempotent: true, Everyday: true,
			Doc: "Turns on a light, switch, fan, media player, thermostat, humidifier, water heater or toggle helper, or starts a vacuum.",
		}, turnOn),
		tool.New(tool.Spec{
			Name: "turn_off", Title: "Turn off", Risk: tool.Write, Idempotent: true, Everyday: true,
			Doc: "Turns off what turn_on turns on. A vacuum returns to its dock.",
		}, turnOff),
		tool.New(tool.Spec{
			Name: "control_light", Title: "Control a light", Risk: tool.Write, Everyday: true,
			Doc: "Switches or dims one light, or sets its colour or effect.",
		}, controlLight),
		tool.New(tool.Spec{
			Name: "control_cover", Title: "Control a cover", Risk: tool.Write, Idempotent: true, Everyday: true, MayConfirm: true,
			Doc: "Moves a blind, shutter, curtain or awning. Opening a garage door, gate or door waits for the owner's approval, and closing one needs confirmed.",
		}, controlCover),
		tool.New(tool.Spec{
			Name: "control_entities", Title: "Control an area, floor or label", Risk: tool.Write, Everyday: true, MayConfirm: true,
			Doc: "Acts on everything in an area or floor, or with a label, in one call. All filters must match. " +
				"With no domain it switches lights, switches and fans, dims lights, or moves covers.",
		}, controlEntities),
		tool.New(tool.Spec{
			Name: "activate_scene", Title: "Activate a scene", Risk: tool.Write, Idempotent: true, Everyday: true,
			Doc: "Activates a scene.",
		}, activateScene),
		tool.New(tool.Spec{
			Name: "call_service", Title: "Call a service", Risk: tool.Write, Everyday: true,
			Doc: "Calls an allowed service: for fans, media players, vacuums, mowers, timers, counters, helpers, cover tilt and more. list_services has them all.",
		}, callService),
		tool.New(tool.Spec{
			Name: "set_number_value", Title: "Set a number", Risk: tool.Write, Idempotent: true,
			Doc: "Sets a number or input_number to a value within its own range, in its own unit.",
		}, setNumber),
		tool.New(tool.Spec{
			Name: "select_entity_option", Title: "Select an option", Risk: tool.Write, Idempotent: true,
			Doc: "Chooses one of the options of a select or input_select (dropdown).",
		}, selectOption),
		tool.New(tool.Spec{
			Name: "set_time_value", Title: "Set a time", Risk: tool.Write, Idempotent: true,
			Doc: "Sets a time entity, or an input_datetime that holds only a time of day.",
		}, setTime),
		tool.New(tool.Spec{
			Name: "press_button", Title: "Press a button", Risk: tool.Destructive,
			Doc: "Presses a button or input_button. What it does depends on the device.",
		}, pressButton),
		tool.New(tool.Spec{
			Name: "control_lock", Title: "Control a lock", Risk: tool.Destructive, Idempotent: true,
			Doc: "Locks a door lock. Unlocking and opening wait for the owner's approval.",
		}, controlLock),
		tool.New(tool.Spec{
			Name: "control_siren", Title: "Control a siren", Risk: tool.Destructive,
			Doc: "Sounds or silences a siren.",
		}, controlSiren),
		tool.New(tool.Spec{
			Name: "control_valve", Title: "Control a valve", Risk: tool.Destructive, Idempotent: true, Needs: []string{"valve"},
			Doc: "Opens or shuts a water or gas valve. It stays open until it is closed.",
		}, controlValve),
		tool.New(tool.Spec{
			Name: "control_remote", Title: "Use a remote", Risk: tool.Write, Needs: []string{"remote"},
			Doc: "Switches a remote control or starts its activity, or presses keys on a TV.",
		}, controlRemote),
		tool.New(tool.Spec{
			Name: "send_mobile_notification", Title: "Notify a phone", Risk: tool.Write,
			Doc: "Sends a push notification message to a phone that has the Home Assistant app. Links are paths within Home Assistant.",
		}, sendNotification),
	}}
}

// act calls a service of the named entity's own domain, which must be one of domains.
func act(ctx context.Context, call *tool.Call, target tool.Target, service string, data action.Data, domains ...string) (tool.Outcome, error) {
	e, err := call.Home.Resolve(target.EntityID, domains...)
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.Act(ctx, action.On(e, service, data))
}
