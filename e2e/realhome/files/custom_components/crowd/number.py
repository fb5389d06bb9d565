"""The crowd's dials. Each command is a line in dials.log, which outlasts a kill."""

import os
from pathlib import Path

from homeassistant.components.number import NumberEntity
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddEntitiesCallback

from .entity import CrowdEntity, devices


class Dial(CrowdEntity, NumberEntity):
    """Holds the last value that it was sent."""

    _attr_native_max_value = 1e9

    def __init__(self, device: int, log: int, last: dict[str, str]) -> None:
        super().__init__("number", "dial", device)
        self._log = log
        self._attr_native_value = int(last.get(self.entity_id, 0))

    async def async_set_native_value(self, value: float) -> None:
        os.write(self._log, f"{self.entity_id} {value:.0f}\n".encode())
        self._attr_native_value = int(value)
        self.async_write_ha_state()


def open_log(path: Path) -> tuple[int, dict[str, str]]:
    """Open the log, and give each dial's last value."""
    log = os.open(path, os.O_CREAT | os.O_WRONLY | os.O_APPEND)
    words = path.read_text().split()
    return log, dict(zip(words[::2], words[1::2], strict=True))


async def async_setup_entry(
    hass: HomeAssistant, entry: ConfigEntry, add: AddEntitiesCallback
) -> None:
    """Add one to each device."""
    path = Path(hass.config.path("dials.log"))
    log, last = await hass.async_add_executor_job(open_log, path)
    add(Dial(device, log, last) for device in devices(entry))
