//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestSetClimateTemperature(t *testing.T) {
	client := connect(t)
	set := client.Done("set_climate_temperature", `{"entity_id":"climate.hvac","temperature":"19","hvac_mode":"Cool"}`)
	assert.Equal(t, "°C", set.Get("entities.0.attributes.temperature_unit").Str)
	assert.EqualValues(t, 19, attributeOf(t, "climate.hvac", "temperature").Int())
	assert.Equal(t, "cool", stateOf(t, "climate.hvac"))

	client.Done("set_climate_temperature", `{"entity_id":"Spare Thermostat","temperature":70,"unit":"fahrenheit"}`)
	assert.EqualValues(t, 21, attributeOf(t, "climate.salon_spare", "temperature").Int())
	client.Fails("set_climate_temperature", `{"entity_id":"climate.salon_spare","temperature":70}`, fault.InvalidArgument, "7 to 35 °C")
	client.Fails("set_climate_temperature", `{"entity_id":"climate.salon_spare","temperature":290,"unit":"K"}`, fault.InvalidArgument, "°F")
	client.Fails("set_climate_temperature", `{"entity_id":"climate.salon_spare"}`, fault.InvalidArgument, "temperature")
	client.Fails("set_climate_temperature", `{"entity_id":"climate.salon_spare","target_temp_low":18,"target_temp_high":22}`, fault.InvalidArgument, "does not support")
	assert.EqualValues(t, 21, attributeOf(t, "climate.salon_spare", "temperature").Int())
}

func TestSetClimateRange(t *testing.T) {
	client := connect(t)
	setpoints := func() string {
		return coreGet(t, "/api/states/climate.ecobee").Get("attributes.[target_temp_low,target_temp_high]").Raw
	}
	client.Done("set_climate_temperature", `{"entity_id":"climate.ecobee","target_temp_low":18,"target_temp_high":25}`)
	assert.JSONEq(t, "[18,25]", setpoints())
	client.Done("set_climate_temperature", `{"entity_id":"climate.ecobee","target_temp_low":20}`)
	assert.JSONEq(t, "[20,25]", setpoints())
	client.Fails("set_climate_temperature", `{"entity_id":"climate.ecobee","target_temp_low":26}`, fault.InvalidArgument, "above")
	client.Fails("set_climate_temperature", `{"entity_id":"climate.ecobee","temperature":22}`, fault.InvalidArgument, "target_temp_low")
	assert.JSONEq(t, "[20,25]", setpoints())
}

func TestAFahrenheitHomeConvertsAStatedUnitAndRefusesABareCelsiusValue(t *testing.T) {
	client := connect(t)
	coreCall(t, "climate.set_temperature", "climate.salon_spare", object{"temperature": 16})
	useUnits(t, "°F")

	client.Done("set_climate_temperature", `{"entity_id":"climate.salon_spare","temperature":21,"unit":"°C"}`)
	assert.EqualValues(t, 70, attributeOf(t, "climate.salon_spare", "temperature").Int())
	client.Fails("set_climate_temperature", `{"entity_id":"climate.salon_spare","temperature":21}`, fault.InvalidArgument, "45 to 95 °F")
	client.Fails("call_service", serviceCall("climate.set_temperature", "climate.salon_spare", `{"temperature":21}`), fault.InvalidArgument, "45 to 95 °F")
	assert.EqualValues(t, 70, attributeOf(t, "climate.salon_spare", "temperature").Int())
}

func TestSetClimateModes(t *testing.T) {
	client := connect(t)
	client.Done("set_climate_mode", `{"entity_id":"climate.hvac","hvac_mode":"fan only"}`)
	assert.Equal(t, "fan_only", stateOf(t, "climate.hvac"))
	client.Fails("set_climate_mode", `{"entity_id":"climate.heatpump","hvac_mode":"cool"}`, fault.InvalidArgument, "heat, off")

	client.Done("set_climate_fan_mode", `{"entity_id":"climate.hvac","fan_mode":"on_low"}`)
	assert.Equal(t, "on_low", attributeOf(t, "climate.hvac", "fan_mode").Str)
	client.Fails("set_climate_fan_mode", `{"entity_id":"climate.hvac","fan_mode":"turbo"}`, fault.InvalidArgument, "auto_high")
	client.Fails("set_climate_fan_mode", `{"entity_id":"climate.heatpump","fan_mode":"on_low"}`, fault.InvalidArgument, "does not support")

	client.Done("set_climate_preset_mode", `{"entity_id":"climate.ecobee","preset_mode":"ECO"}`)
	assert.Equal(t, "eco", attributeOf(t, "climate.ecobee", "preset_mode").Str)
	client.Fails("set_climate_preset_mode", `{"entity_id":"climate.ecobee","preset_mode":"party"}`, fault.InvalidArgument, "home, eco, away")
}
