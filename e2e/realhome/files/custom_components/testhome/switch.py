"""The test home's switch entities."""

from typing import Any

from homeassistant.components.switch import SwitchEntity

from .entity import TestEntity, platform_setup


class Switch(TestEntity, SwitchEntity):
    """A relay."""

    _attr_is_on = False

    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.obey(is_on=True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.obey(is_on=False)


async_setup_entry = platform_setup("switch", Switch)
