"""The test home's climate entities."""

from typing import Any

from homeassistant.components.climate import (
    ClimateEntity,
    ClimateEntityFeature,
    HVACMode,
)

from .entity import TestEntity, platform_setup
from .layout import Spec

# Core 2026.6 has these properties without the prefix.
NATIVE = "native_" if hasattr(ClimateEntity, "native_target_temperature") else ""


class Thermostat(TestEntity, ClimateEntity):
    """A heating thermostat that works in Celsius, whatever the home shows."""

    _attr_min_temp = 7
    _attr_max_temp = 35
    _attr_hvac_mode = HVACMode.HEAT
    _attr_hvac_modes = [HVACMode.OFF, HVACMode.HEAT]
    _attr_supported_features = ClimateEntityFeature.TARGET_TEMPERATURE

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        setattr(self, f"_attr_{NATIVE}temperature_unit", "°C")
        setattr(self, f"_attr_{NATIVE}current_temperature", 18)
        setattr(self, f"_attr_{NATIVE}target_temperature", 16)

    async def async_set_temperature(self, **kwargs: Any) -> None:
        await self.obey(**{f"{NATIVE}target_temperature": kwargs["temperature"]})

    async def async_set_hvac_mode(self, hvac_mode: HVACMode) -> None:
        await self.obey(hvac_mode=hvac_mode)


async_setup_entry = platform_setup("climate", Thermostat)
