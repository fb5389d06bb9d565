"""The devices, of five entities each and ten to an area."""

from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity import Entity, ToggleEntity

DOMAIN = "crowd"
ROOMS = ["Kitchen", "Bedroom", "Office", "Hall", "Cellar", "Garden", "Attic", "Den"]
SPOTS = ["Ceiling", "Window", "Desk", "Shelf", "Door", "Corner", "Table", "Wall"]


def devices(entry: ConfigEntry) -> range:
    """Number the devices."""
    return range(entry.data["size"] // 5)


class CrowdEntity(Entity):
    """Has an id such as light.lamp_7. Device 7 alone is called Aquarium."""

    _attr_should_poll = False
    _attr_has_entity_name = True

    def __init__(self, domain: str, kind: str, device: int) -> None:
        self.entity_id = self._attr_unique_id = f"{domain}.{kind}_{device}"
        self._attr_name = kind.title()
        area = f"{ROOMS[device // 10 % len(ROOMS)]} {device // 10}"
        name = f"{area} {SPOTS[device % len(SPOTS)]} {device % 10}"
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, str(device))},
            name="Aquarium" if device == 7 else name,
            manufacturer="Test Works",
            model="Mark 2",
            suggested_area=area,
        )


class Toggle(CrowdEntity, ToggleEntity):
    """Is on or off."""

    _attr_is_on = False

    async def async_turn_on(self, **kwargs: Any) -> None:
        self._attr_is_on = True
        self.async_write_ha_state()

    async def async_turn_off(self, **kwargs: Any) -> None:
        self._attr_is_on = False
        self.async_write_ha_state()
