"""The test home's button entities."""

from homeassistant.components.button import ButtonEntity

from .entity import TestEntity, platform_setup


class Button(TestEntity, ButtonEntity):
    """A button wired to nothing."""

    async def async_press(self) -> None:
        await self.obey()


async_setup_entry = platform_setup("button", Button)
