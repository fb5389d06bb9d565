"""The test home's lock entities."""

from typing import Any

from homeassistant.components.lock import LockEntity, LockEntityFeature

from .entity import TestEntity, platform_setup


class Lock(TestEntity, LockEntity):
    """A lock with a latch."""

    _attr_is_locked = True
    _attr_supported_features = LockEntityFeature.OPEN

    async def async_lock(self, **kwargs: Any) -> None:
        await self.obey(is_locked=True, is_open=False)

    async def async_unlock(self, **kwargs: Any) -> None:
        await self.obey(is_locked=False)

    async def async_open(self, **kwargs: Any) -> None:
        await self.obey(is_locked=False, is_open=True)


async_setup_entry = platform_setup("lock", Lock)
