"""The crowd's sensors, and the service that keeps them changing."""

import asyncio
import itertools
import time

from homeassistant.components.sensor import SensorDeviceClass, SensorEntity
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.helpers.entity_platform import AddEntitiesCallback

from .entity import DOMAIN, CrowdEntity, devices


class Thermometer(CrowdEntity, SensorEntity):
    """A reading that never changes."""

    _attr_device_class = SensorDeviceClass.TEMPERATURE
    _attr_native_unit_of_measurement = "°C"
    _attr_native_value = 19.5


class Meter(CrowdEntity, SensorEntity):
    """Reads the time in milliseconds. An attribute repeats that with its id."""

    def __init__(self, device: int) -> None:
        super().__init__("sensor", "meter", device)
        self.readings = 0
        self.measure()

    def measure(self) -> None:
        """Take a reading."""
        self.readings += 1
        self._attr_native_value = now = time.time_ns() // 10**6
        self._attr_extra_state_attributes = {"echo": f"{self.entity_id} {now}"}


async def churn(meters: list[Meter], rate: int) -> None:
    """Change that many a second, in turn. A stall is not made up for."""
    turns, due = itertools.cycle(meters), time.monotonic()
    while rate:
        for meter in itertools.islice(turns, rate // 20):
            meter.measure()
            meter.async_write_ha_state()
        due = max(due + 0.05, time.monotonic() - 1)
        await asyncio.sleep(due - time.monotonic())


async def async_setup_entry(
    hass: HomeAssistant, entry: ConfigEntry, add: AddEntitiesCallback
) -> None:
    """Add two to each device."""
    meters = [Meter(device) for device in devices(entry)]
    add(meters)
    add(Thermometer("sensor", "temperature", device) for device in devices(entry))
    running: list[asyncio.Task[None]] = []
    since = time.monotonic()

    @callback
    def set_rate(call: ServiceCall) -> ServiceResponse:
        nonlocal since
        kept_up = sum(meter.readings for meter in meters) / (time.monotonic() - since)
        since = time.monotonic()
        for meter in meters:
            meter.readings = 0
        while running:
            running.pop().cancel()
        changes = churn(meters, call.data["rate"])
        running.append(entry.async_create_background_task(hass, changes, "churn"))
        return {"rate": kept_up}

    hass.services.async_register(
        DOMAIN, "churn", set_rate, supports_response=SupportsResponse.ONLY
    )
