"""The test home's sensor entities."""

from homeassistant.components.sensor import SensorEntity

from .entity import TestEntity, platform_setup


class Sensor(TestEntity, SensorEntity):
    """A reading that never changes."""

    _attr_native_value = 19.5
    _attr_native_unit_of_measurement = "°C"


async_setup_entry = platform_setup("sensor", Sensor)
