"""Adds the entities that the demo of Core 2026.6 does not have yet."""

from homeassistant.components.demo import COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM
from homeassistant.components.demo import remote as demo_remote
from homeassistant.components.lawn_mower import (
    LawnMowerActivity,
    LawnMowerEntity,
    LawnMowerEntityFeature,
)
from homeassistant.components.tts import TextToSpeechEntity
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.setup import async_setup_component

from .cover import Cover
from .entity import TestEntity
from .layout import Spec


class Mower(TestEntity, LawnMowerEntity):
    """Mows, pauses and returns."""

    _attr_activity = LawnMowerActivity.DOCKED
    _attr_supported_features = ~LawnMowerEntityFeature(0)

    async def async_start_mowing(self) -> None:
        await self.obey(activity=LawnMowerActivity.MOWING)

    async def async_pause(self) -> None:
        await self.obey(activity=LawnMowerActivity.PAUSED)

    async def async_dock(self) -> None:
        await self.obey(activity=LawnMowerActivity.RETURNING)


class Voice(TextToSpeechEntity):
    """Is never asked for its sound."""

    entity_id = "tts.demo_tts"
    _attr_name = "Demo TTS"
    _attr_default_language = "en"
    _attr_supported_languages = ["en"]


async def add_what_is_missing(hass: HomeAssistant) -> None:
    """Do nothing on a Core whose demo has them."""
    if Platform.REMOTE in COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM:
        return
    entities: dict[Platform, Entity] = {
        Platform.COVER: Cover(Spec("cover.front_gate", "Gate", device_class="gate")),
        Platform.LAWN_MOWER: Mower(Spec("lawn_mower.my_lawn_mower", "My Lawn Mower")),
        Platform.REMOTE: demo_remote.DemoRemote("Remote One", False),
        Platform.TTS: Voice(),
    }
    for domain, entity in entities.items():
        await async_setup_component(hass, domain, {})
        await hass.data["entity_components"][domain].async_add_entities([entity])
