"""The test home's light entities."""

from typing import Any

from homeassistant.components.light import ColorMode, LightEntity

from .entity import TestEntity, platform_setup


class Light(TestEntity, LightEntity):
    """A dimmable white light."""

    _attr_is_on = False
    _attr_brightness = 255
    _attr_color_mode = ColorMode.BRIGHTNESS
    _attr_supported_color_modes = {ColorMode.BRIGHTNESS}

    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.obey(is_on=True, **kwargs)

    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.obey(is_on=False)


async_setup_entry = platform_setup("light", Light)
