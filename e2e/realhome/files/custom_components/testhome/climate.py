"""The test home's climate entities."""

from typing import Any

from homeassistant.components.climate import (
    ClimateEntity,
    ClimateEntityFeature,
    HVACMode,
)

from .entity import TestEntity, platform_setup


class Thermostat(TestEntity, ClimateEntity):
    """A heating thermostat that works in Celsius, whatever the home shows."""

    _attr_native_temperature_unit = "°C"
    _attr_min_temp = 7
    _attr_max_temp = 35
    _attr_native_current_temperature = 18
    _attr_native_target_temperature = 16
    _attr_hvac_mode = HVACMode.HEAT
    _attr_hvac_modes = [HVACMode.OFF, HVACMode.HEAT]
    _attr_supported_features = ClimateEntityFeature.TARGET_TEMPERATURE

    async def async_set_temperature(self, **kwargs: Any) -> None:
        await self.obey(native_target_temperature=kwargs["temperature"])

    async def async_set_hvac_mode(self, hvac_mode: HVACMode) -> None:
        await self.obey(hvac_mode=hvac_mode)


async_setup_entry = platform_setup("climate", Thermostat)
