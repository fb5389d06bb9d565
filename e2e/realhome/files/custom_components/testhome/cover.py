"""The test home's cover entities."""

from typing import Any

from homeassistant.components.cover import CoverEntity

from .entity import TestEntity, platform_setup


class Cover(TestEntity, CoverEntity):
    """A cover that can be positioned and tilted."""

    _attr_is_closed = True
    _attr_current_cover_position = 0
    _attr_current_cover_tilt_position = 0

    async def async_set_cover_position(self, **kwargs: Any) -> None:
        position = kwargs["position"]
        await self.obey(current_cover_position=position, is_closed=position == 0)

    async def async_open_cover(self, **kwargs: Any) -> None:
        await self.async_set_cover_position(position=100)

    async def async_close_cover(self, **kwargs: Any) -> None:
        await self.async_set_cover_position(position=0)

    async def async_stop_cover(self, **kwargs: Any) -> None:
        await self.obey()

    async def async_set_cover_tilt_position(self, **kwargs: Any) -> None:
        await self.obey(current_cover_tilt_position=kwargs["tilt_position"])

    async def async_open_cover_tilt(self, **kwargs: Any) -> None:
        await self.obey(current_cover_tilt_position=100)

    async def async_close_cover_tilt(self, **kwargs: Any) -> None:
        await self.obey(current_cover_tilt_position=0)

    async def async_stop_cover_tilt(self, **kwargs: Any) -> None:
        await self.obey()


async_setup_entry = platform_setup("cover", Cover)
