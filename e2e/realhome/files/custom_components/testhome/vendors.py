"""Stands in for the integrations that need hardware, under their own names.

Where Core ships an integration, a call is held to that one's services.yaml.
"""

import logging
from datetime import timedelta
from pathlib import Path
from typing import Any

from homeassistant import components
from homeassistant.components.climate import ClimateEntityFeature
from homeassistant.components.media_player import (
    MediaPlayerEntity,
    MediaPlayerEntityFeature,
    MediaPlayerState,
)
from homeassistant.components.remote import RemoteEntity, RemoteEntityFeature
from homeassistant.components.vacuum import (
    StateVacuumEntity,
    VacuumActivity,
    VacuumEntityFeature,
)
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.util.yaml import load_yaml_dict

from .climate import Thermostat
from .entity import TestEntity
from .layout import DOMAIN, Spec
from .sensor import Sensor


class Nest(Thermostat):
    """A thermostat with a fan."""

    _attr_fan_modes = ["on", "off"]
    _attr_fan_mode = "off"
    _attr_supported_features = (
        ClimateEntityFeature.TARGET_TEMPERATURE | ClimateEntityFeature.FAN_MODE
    )


class Screen(TestEntity, MediaPlayerEntity):
    """A Cast device."""

    _attr_state = MediaPlayerState.OFF
    _attr_supported_features = MediaPlayerEntityFeature.PLAY_MEDIA

    async def async_play_media(
        self, media_type: str, media_id: str, **kwargs: Any
    ) -> None:
        await self.obey(state=MediaPlayerState.PLAYING, media_content_id=media_id)


class Robot(TestEntity, StateVacuumEntity):
    """A vacuum that only its vendor's service sends to rooms."""

    _attr_activity = VacuumActivity.DOCKED
    _attr_supported_features = (
        VacuumEntityFeature.STATE | VacuumEntityFeature.RETURN_HOME
    )

    async def async_return_to_base(self, **kwargs: Any) -> None:
        await self.obey(activity=VacuumActivity.DOCKED)


class Blaster(TestEntity, RemoteEntity):
    """A remote that sends the signals that it was taught."""

    _attr_is_on = True
    _attr_supported_features = RemoteEntityFeature.LEARN_COMMAND

    async def async_send_command(self, command: Any, **kwargs: Any) -> None:
        await self.obey()


DREAME_ROOMS = {
    "selected_map": "Ground",
    "rooms": {
        "Upstairs": [{"id": 1, "name": "Landing"}],
        "Ground": [{"id": 1, "name": "Kitchen"}, {"id": 4, "name": "Salon"}],
    },
}

DEVICES: list[tuple[str, type[TestEntity], Spec, dict[str, Any]]] = [
    ("nest", Nest, Spec("climate.nest", "Nest"), {}),
    ("cast", Screen, Spec("media_player.screen", "Screen"), {}),
    ("broadlink", Blaster, Spec("remote.blaster", "Blaster"), {}),
    ("dreame_vacuum", Robot, Spec("vacuum.dreame", "Dreame"), DREAME_ROOMS),
    ("xiaomi_miio", Robot, Spec("vacuum.xiaomi", "Xiaomi"), {}),
    ("sharkiq", Robot, Spec("vacuum.shark", "Shark"), {"rooms": ["Den", "Hall"]}),
    *(
        (
            "chef_iq",
            Sensor,
            Spec(f"sensor.{key}_temperature", key, device_class="temperature"),
            {},
        )
        for key in ("food", "ambient", "soc")
    ),
]

CLEANS = {"activity": VacuumActivity.CLEANING}
SERVICES: dict[str, dict[str, Any]] = {
    "nest.set_fan_timer": {"fan_mode": "on"},
    "cast.show_lovelace_view": {"state": MediaPlayerState.PLAYING},
    "dreame_vacuum.vacuum_clean_segment": CLEANS,
    "xiaomi_miio.vacuum_clean_segment": CLEANS,
    "sharkiq.clean_room": CLEANS,
}
# Core does not ship this one. These fields are from its documentation.
DREAME_FIELDS = {"segments": {"required": True}, "repeats": {}}


def fields_of(name: str) -> dict[str, Any]:
    """Read a service's fields from its own integration."""
    domain, service = name.split(".")
    if domain == "dreame_vacuum":
        return DREAME_FIELDS
    path = Path(components.__file__).parent / domain / "services.yaml"
    return dict(load_yaml_dict(path)[service]["fields"])


async def add_service(hass: HomeAssistant, name: str) -> None:
    """Offer one service. Its entity shows the data of the last call."""
    fields = await hass.async_add_executor_job(fields_of, name)

    async def handle(call: ServiceCall) -> None:
        needed = {key for key, about in fields.items() if about.get("required")}
        if wrong := (needed - call.data.keys()) | (
            call.data.keys() - fields.keys() - {"entity_id"}
        ):
            raise ServiceValidationError(f"{name}: missing or unknown: {wrong}")
        data = dict(call.data)
        (entity_id,) = cv.entity_ids(data.pop("entity_id"))
        if "duration" in data:
            data["duration"] = cv.time_period(data["duration"]).total_seconds()
        entity = hass.data[DOMAIN][entity_id]
        shown = {**entity.extra_state_attributes, "last_call": data}
        await entity.obey(extra_state_attributes=shown, **SERVICES[name])

    domain, service = name.split(".")
    hass.services.async_register(domain, service, handle)


async def add_entity(
    hass: HomeAssistant, vendor: str, entity: TestEntity, attributes: dict[str, Any]
) -> None:
    """Add an entity under a vendor's name."""
    hass.data[DOMAIN][entity.entity_id] = entity
    entity._attr_extra_state_attributes = attributes
    platform = EntityPlatform(
        hass=hass,
        logger=logging.getLogger(__name__),
        domain=entity.entity_id.split(".")[0],
        platform_name=vendor,
        platform=None,
        scan_interval=timedelta(days=1),
        entity_namespace=None,
    )
    await platform.async_add_entities([entity])


async def add_vendors(hass: HomeAssistant) -> None:
    """Add the devices and their services."""
    for vendor, kind, spec, attributes in DEVICES:
        await add_entity(hass, vendor, kind(spec), attributes)
    for name in SERVICES:
        await add_service(hass, name)
