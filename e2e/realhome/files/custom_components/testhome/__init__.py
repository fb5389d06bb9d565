"""A small home whose entities obey at once, with floors, areas and devices."""

import asyncio
from pathlib import Path

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import (
    Event,
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.typing import ConfigType

from .furnish import create_devices, furnish
from .garden import add_garden
from .layout import DOMAIN, ENTITIES
from .older import add_what_is_missing
from .past import backdate
from .troubles import add_troubles
from .vendors import add_vendors

CONFIG_SCHEMA = cv.empty_config_schema(DOMAIN)
PLATFORMS = sorted({spec.entity_id.split(".")[0] for spec in ENTITIES})


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Offer the services that tests use to plant faults and count commands."""
    hass.data[DOMAIN] = {}

    @callback
    def misbehave(call: ServiceCall) -> ServiceResponse:
        data = dict(call.data)
        entity = hass.data[DOMAIN][data.pop("entity_id")]
        entity.misbehave(**data)
        entity.async_write_ha_state()
        return {"commands": entity.commands}

    called: list[str] = []

    @callback
    def note_call(event: Event) -> None:
        if event.data["domain"] != DOMAIN:
            called.append(event.data["service"])

    @callback
    def calls(call: ServiceCall) -> ServiceResponse:
        return {"calls": len(called)}

    hass.bus.async_listen(EVENT_CALL_SERVICE, note_call)
    for handler in (misbehave, calls):
        hass.services.async_register(
            DOMAIN, handler.__name__, handler, supports_response=SupportsResponse.ONLY
        )
    hass.services.async_register(DOMAIN, "backdate", backdate)
    await add_vendors(hass)
    await add_garden(hass)
    add_troubles(hass)
    raise_repairs(hass)
    return True


def raise_repairs(hass: HomeAssistant) -> None:
    """Raise two repairs that Core has words for."""
    for key, severity in (
        ("deprecated_yaml", ir.IssueSeverity.CRITICAL),
        ("integration_not_found", ir.IssueSeverity.ERROR),
    ):
        ir.async_create_issue(
            hass,
            "homeassistant",
            f"test_{key}",
            is_fixable=False,
            severity=severity,
            translation_key=key,
            translation_placeholders={"domain": "acme", "integration_title": "Acme"},
        )


async def async_setup_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    """Add the entities, though not while a test holds the home half started."""
    hold = Path(hass.config.path("hold_start"))
    while await hass.async_add_executor_job(hold.exists):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    entry.runtime_data = create_devices(hass, entry)
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    await add_what_is_missing(hass)
    furnish(hass, entry.runtime_data)
    return True
