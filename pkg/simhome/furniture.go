package simhome

import (
	"fmt"
	"regexp"
	"strings"
)

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(name string) string {
	return strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

func (h *Home) addArea(name, floor string, aliases ...string) {
	h.Register("area", Object{"area_id": slug(name), "name": name, "floor_id": orNull(floor), "aliases": aliases})
}

func lamp(id, name, area, state string) Entity {
	attributes := Object{"supported_color_modes": []string{"brightness"}, "supported_features": 32}
	if state == "on" {
		attributes["brightness"] = 204
	}
	return Entity{ID: id, Name: name, Area: area, State: state, Attributes: attributes}
}

func reading(id, name, area, value, class, unit string) Entity {
	return Entity{ID: id, Name: name, Area: area, State: value, Attributes: Object{"device_class": class, "unit_of_measurement": unit}}
}

func (h *Home) furnish() {
	h.Register("floor", Object{"floor_id": "ground", "name": "Ground Floor", "aliases": []string{"Downstairs"}})
	h.Register("floor", Object{"floor_id": "first", "name": "First Floor", "aliases": []string{"Upstairs"}})
	h.Register("label", Object{"label_id": "night", "name": "Night"})
	h.addArea("Living Room", "ground", "Lounge")
	for _, name := range []string{"Kitchen", "Hall", "Garage"} {
		h.addArea(name, "ground")
	}
	for _, name := range []string{"Bedroom", "Office"} {
		h.addArea(name, "first")
	}
	h.Register("device", Object{"id": "thermostat", "name": "Thermostat", "area_id": "hall", "manufacturer": "Hearthgate", "model": "Simulated"})
	h.Register("device", Object{"id": "coffee", "name": "Coffee Maker", "area_id": "kitchen", "manufacturer": "Hearthgate", "model": "Simulated"})

	floorLamp := lamp("light.floor_lamp", "Floor Lamp", "living_room", "off")
	floorLamp.Aliases = []any{nil, "Reading light"}
	floorLamp.Attributes["supported_color_modes"] = []string{"color_temp", "rgb"}
	floorLamp.Attributes["min_color_temp_kelvin"], floorLamp.Attributes["max_color_temp_kelvin"] = 2200, 6500
	hallLight := lamp("light.hall", "Hall Light", "hall", "off")
	hallLight.Labels = []string{"night"}
	coffeePower := reading("sensor.coffee_maker_power", "Coffee Maker Power", "", "0", "power", "W")
	coffeePower.Device = "coffee"

	for _, e := range []Entity{
		floorLamp, hallLight, coffeePower,
		lamp("light.living_room", "Living Room Ceiling", "living_room", "on"),
		lamp("light.kitchen", "Kitchen Ceiling", "kitchen", "on"),
		lamp("light.kitchen_counter", "Kitchen Counter", "kitchen", "off"),
		lamp("light.bedroom", "Bedside Lamp", "bedroom", "off"),
		lamp("light.office", "Desk Lamp", "office", "off"),
		reading("sensor.living_room_temperature", "Living Room Temperature", "living_room", "21.4", "temperature", "°C"),
		reading("sensor.bedroom_temperature", "Bedroom Temperature", "bedroom", "18.9", "temperature", "°C"),
		reading("sensor.bedroom_humidity", "Bedroom Humidity", "bedroom", "48", "humidity", "%"),
		reading("sensor.garage_temperature", "Garage Temperature", "garage", "unavailable", "temperature", "°C"),
		{ID: "switch.coffee_maker", Name: "Coffee Maker", Device: "coffee", State: "off"},
		{ID: "fan.bedroom", Name: "Bedroom Fan", Area: "bedroom", State: "off"},
		{ID: "binary_sensor.front_door", Name: "Front Door Contact", Area: "hall", State: "off", Attributes: Object{"device_class": "door"}},
		{ID: "lock.front_door", Name: "Front Door", Area: "hall", State: "locked"},
		{ID: "cover.garage_door", Name: "Garage Door", Area: "garage", State: "open", Attributes: Object{"device_class": "garage", "current_position": 100}},
		{ID: "cover.living_room_blind", Name: "Living Room Blind", Area: "living_room", State: "open", Attributes: Object{"device_class": "blind", "current_position": 100}},
		{ID: "media_player.living_room", Name: "Living Room Speaker", Area: "living_room", State: "paused", Attributes: Object{"volume_level": 0.3}},
		{ID: "alarm_control_panel.house", Name: "House Alarm", Area: "hall", State: "disarmed"},
		{ID: "script.movie_time", Name: "Movie Time", State: "off", Config: `{"sequence":[
			{"action":"light.turn_off","target":{"entity_id":"light.living_room"}},
			{"action":"cover.close_cover","target":{"entity_id":"cover.living_room_blind"}}]}`},
		{ID: "script.welcome_home", Name: "Welcome Home", State: "off", Config: `{"sequence":[
			{"action":"light.turn_on","target":{"entity_id":"light.hall"}},
			{"action":"lock.unlock","target":{"entity_id":"lock.front_door"}}]}`},
		{ID: "input_boolean.guest_mode", Name: "Guest Mode", State: "off"},
		{ID: "climate.thermostat", Name: "Thermostat", Device: "thermostat", State: "heat", Attributes: Object{
			"current_temperature": 20.5, "temperature": 21, "min_temp": 7, "max_temp": 30, "supported_features": 25,
			"hvac_modes": []string{"off", "heat", "cool"}, "fan_modes": []string{"auto", "low", "high"}, "fan_mode": "auto",
			"preset_modes": []string{"home", "eco", "away"}, "preset_mode": "home",
		}},
		{
			ID: "scene.lights_out", Name: "Lights Out", State: "unknown", Entry: Object{"platform": "homeassistant"},
			Attributes: Object{"entity_id": []string{"light.living_room", "light.floor_lamp", "light.kitchen", "light.kitchen_counter"}},
		},
	} {
		h.Put(e)
	}
	h.inventYesterday("sensor.living_room_temperature", 20.5, 1.5)
	h.inventYesterday("sensor.bedroom_temperature", 18, 1.2)
}

// grow adds devices of five entities each, twenty devices to a room.
func (h *Home) grow(size int) {
	rooms := []string{"Studio", "Workshop", "Pantry", "Library", "Gallery", "Cellar", "Terrace", "Laundry"}
	things := []string{"Spot", "Pendant", "Sconce", "Lantern", "Strip", "Panel", "Beacon"}
	for n := 0; len(h.entities) < size; n++ {
		room := fmt.Sprintf("%s %d", rooms[n/20%len(rooms)], n/20/len(rooms)+1)
		if n%20 == 0 {
			h.addArea(room, "")
		}
		name := fmt.Sprintf("%s %s %d", room, things[n%len(things)], n%20+1)
		id := slug(name)
		h.Register("device", Object{"id": id, "name": name, "area_id": slug(room), "manufacturer": "Hearthgate", "model": "Generated"})
		for _, e := range []Entity{
			lamp("light."+id, name, "", []string{"on", "off"}[n%2]),
			reading("sensor."+id+"_power", name+" Power", "", fmt.Sprint(n%60), "power", "W"),
			reading("sensor."+id+"_temperature", name+" Temperature", "", fmt.Sprint(17+n%8), "temperature", "°C"),
			{ID: "switch." + id + "_outlet", Name: name + " Outlet", State: "off"},
			{ID: "binary_sensor." + id + "_motion", Name: name + " Motion", State: "off", Attributes: Object{"device_class": "motion"}},
		} {
			if e.Device = id; len(h.entities) < size {
				h.Put(e)
			}
		}
	}
}
