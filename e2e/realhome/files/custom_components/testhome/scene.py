"""The test home's scene, whose contents Core does not know."""

from typing import Any

from homeassistant.components.scene import Scene

from .entity import TestEntity, platform_setup
from .layout import DOMAIN


class HubScene(TestEntity, Scene):
    """Unlocks the side door inside the hub, with no service call."""

    async def async_activate(self, **kwargs: Any) -> None:
        await self.hass.data[DOMAIN]["lock.side_door"].async_unlock()


async_setup_entry = platform_setup("scene", HubScene)
