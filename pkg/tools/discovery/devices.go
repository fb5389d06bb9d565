package discovery

import (
	"context"
	"slices"

	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

type deviceRow struct {
	ID           string    `json:"device_id"`
	Name         string    `json:"name"`
	Area         string    `json:"area,omitempty"`
	Manufacturer home.Text `json:"manufacturer,omitempty"`
	Model        home.Text `json:"model,omitempty"`
	PartOf       string    `json:"part_of,omitempty"`
	Disabled     bool      `json:"disabled,omitempty"`
}

func describeDevice(v *home.View, d *home.Device) deviceRow {
	row := deviceRow{ID: d.ID, Name: d.Name(), Manufacturer: d.Manufacturer, Model: d.Model, Disabled: d.DisabledBy != ""}
	if area := v.AreaOf(d); area != nil {
		row.Area = area.Name
	}
	if parent := v.ParentOf(d); parent != nil {
		row.PartOf = parent.Name()
	}
	return row
}

type listDevicesInput struct {
	Area         string `json:"area_id,omitempty" max:"255" jsonschema:"Id, name or alias."`
	Manufacturer string `json:"manufacturer,omitempty" max:"255"`
	Limit        int    `json:"limit,omitempty" min:"1" max:"500" default:"200"`
	tool.Cursor
}

type deviceList struct {
	Devices tool.Rows `json:"devices"`
	tool.Page
}

func listDevices(_ context.Context, call *tool.Call, in listDevicesInput) (list deviceList, err error) {
	v := call.Home
	if err := v.Need(home.PartDevices); err != nil {
		return list, err
	}
	filter, err := v.FilterFor(home.Places{Area: in.Area})
	if err != nil {
		return list, err
	}
	devices := v.Devices()
	if filter.Area != nil {
		devices = slices.DeleteFunc(devices, func(d *home.Device) bool { return v.AreaOf(d) != filter.Area })
	}
	note := "No device matches. list_entities also shows entities that have no device."
	if maker := search.Key(in.Manufacturer); maker != "" {
		var makers []string
		for _, d := range devices {
			if d.Manufacturer != "" && !slices.Contains(makers, string(d.Manufacturer)) {
				makers = append(makers, string(d.Manufacturer))
			}
		}
		note = tool.Sentences("No device matches.", home.NoSuch("manufacturer", in.Manufacturer, makers).Hint)
		devices = slices.DeleteFunc(devices, func(d *home.Device) bool { return search.Key(string(d.Manufacturer)) != maker })
	}

	list.Devices, list.Page, err = tool.Paginate(devices, in.Cursor, in.Limit,
		func(d *home.Device) string { return d.ID }, func(d *home.Device) any { return describeDevice(v, d) })
	if list.Total == 0 {
		list.Note = note
	}
	return list, err
}

type getDeviceInput struct {
	Identifier string `json:"identifier" max:"255" jsonschema:"Device id or exact name."`
	tool.Cursor
}

type deviceOutput struct {
	deviceRow
	Firmware home.Text `json:"sw_version,omitempty"`
	Labels   []string  `json:"labels,omitempty"`
	entityList
}

func getDevice(_ context.Context, call *tool.Call, in getDeviceInput) (deviceOutput, error) {
	v := call.Home
	device, err := v.ResolveDevice(in.Identifier)
	if err != nil {
		return deviceOutput{}, err
	}
	entities := v.Select(home.Filter{Device: device})
	out := deviceOutput{deviceRow: describeDevice(v, device), Firmware: device.Firmware, Labels: device.Labels}
	out.entityList, err = pageOfEntities(call.Lens, entities, v.AreaOf(device), in.Cursor, len(entities))
	if len(v.Select(home.Filter{Device: device, Stateless: true})) > len(entities) {
		out.Note = "It also has disabled entities, which list_registry_entities shows."
	}
	return out, err
}
