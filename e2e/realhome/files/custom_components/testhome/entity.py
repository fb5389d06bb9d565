"""What all of the test home's entities share."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddEntitiesCallback

from .layout import DOMAIN, ENTITIES, Spec


class TestEntity(Entity):
    """Obeys at once, unless the misbehave service says otherwise."""

    _attr_should_poll = False

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.entity_id = spec.entity_id
        self._attr_unique_id = spec.entity_id
        self._attr_name = spec.name
        self._attr_device_class = spec.device_class
        self._attr_entity_category = spec.category
        self._attr_entity_registry_enabled_default = not spec.disabled
        self.commands = 0
        self.misbehave()

    def misbehave(
        self,
        *,
        available: bool = True,
        obeys: bool = True,
        delay: float = 0,
        fails: bool = False,
    ) -> None:
        """Set how commands are taken from now on."""
        self._attr_available = available
        self._obeys, self._delay, self._fails = obeys, delay, fails

    async def obey(self, **changes: Any) -> None:
        """Count a command, and set the _attr_ fields that it changes."""
        self.commands += 1
        if self._delay:
            await asyncio.sleep(self._delay)
        if self._fails:
            raise HomeAssistantError("the device is jammed")
        if self._obeys:
            for name, value in changes.items():
                setattr(self, f"_attr_{name}", value)
        self.async_write_ha_state()


type Setup = Callable[
    [HomeAssistant, ConfigEntry, AddEntitiesCallback], Coroutine[Any, Any, None]
]


def platform_setup(domain: str, kind: type[TestEntity]) -> Setup:
    """Make the async_setup_entry of one platform."""

    async def setup(
        hass: HomeAssistant, entry: ConfigEntry, add: AddEntitiesCallback
    ) -> None:
        entities = [kind(s) for s in ENTITIES if s.entity_id.startswith(domain + ".")]
        for entity in entities:
            hass.data[DOMAIN][entity.entity_id] = entity
            if device := entity.spec.device:
                entity.device_entry = dr.async_get(hass).async_get(
                    entry.runtime_data[device]
                )
        add(entities)

    return setup
