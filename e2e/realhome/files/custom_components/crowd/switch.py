"""The crowd's switches."""

from homeassistant.components.switch import SwitchEntity
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddEntitiesCallback

from .entity import Toggle, devices


class Plug(Toggle, SwitchEntity):
    """A plain outlet."""


async def async_setup_entry(
    hass: HomeAssistant, entry: ConfigEntry, add: AddEntitiesCallback
) -> None:
    """Add one to each device."""
    add(Plug("switch", "plug", device) for device in devices(entry))
