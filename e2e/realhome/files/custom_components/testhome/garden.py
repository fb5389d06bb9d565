"""Irrigation: bare valves, and stand-ins for the controllers.

Every move and every vendor's call is written to water.log, so that a test can see
what the water did while Core was down, and a valve stays open across a restart.
"""

import json
import time
from pathlib import Path
from typing import Any

from homeassistant import components
from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.components.button import ButtonEntity
from homeassistant.components.number import NumberEntity
from homeassistant.components.sensor import SensorEntity
from homeassistant.components.switch import SwitchEntity
from homeassistant.components.valve import ValveEntity, ValveEntityFeature
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
)
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.util.yaml import load_yaml_dict

from .entity import TestEntity
from .layout import DOMAIN, Spec
from .vendors import add_entity


def log_of(hass: HomeAssistant) -> Path:
    """Give the log's path."""
    return Path(hass.config.path("water.log"))


async def note(hass: HomeAssistant, **line: Any) -> None:
    """Add a line to the log."""

    def append() -> None:
        with log_of(hass).open("a") as log:
            log.write(json.dumps({"at": time.time(), **line}) + "\n")

    await hass.async_add_executor_job(append)


class Outlet(TestEntity):
    """Something that lets water through."""

    flows = False

    async def move(self, flows: bool) -> None:
        """Open or close, unless it has been told to misbehave."""
        if self._obeys and not self._fails and flows != self.flows:
            self.flows = flows
            await note(self.hass, entity=self.entity_id, open=flows)
        await self.obey()


class Valve(Outlet, ValveEntity):
    """A valve."""

    _attr_reports_position = False
    _attr_supported_features = ValveEntityFeature.OPEN | ValveEntityFeature.CLOSE

    @property
    def is_closed(self) -> bool:
        return not self.flows

    async def async_open_valve(self) -> None:
        await self.move(True)

    async def async_close_valve(self) -> None:
        await self.move(False)


class Relay(Outlet, SwitchEntity):
    """A switch."""

    @property
    def is_on(self) -> bool:
        return self.flows

    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.move(True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.move(False)


class Flag(Outlet, BinarySensorEntity):
    """A sensor that is on or off."""

    @property
    def is_on(self) -> bool:
        return self.flows


class Reading(TestEntity, SensorEntity):
    """A sensor."""

    _attr_native_value = 12


class Press(TestEntity, ButtonEntity):
    """A button."""

    async def async_press(self) -> None:
        await note(self.hass, call=f"press {self.entity_id}")


class Minutes(TestEntity, NumberEntity):
    """A Wyze zone's duration."""

    _attr_native_min_value = 1
    _attr_native_max_value = 180
    _attr_native_value = 30

    async def async_set_native_value(self, value: float) -> None:
        await note(self.hass, call=f"set {self.entity_id} {value:g}")
        await self.obey(native_value=value)


WYZE_ZONE = {"zone_number": 1, "zone_id": "w-one", "enabled": True}
# The unique ids are spelled as those integrations spell them.
GARDEN: list[tuple[str, type[TestEntity], str, str, dict[str, Any]]] = [
    (DOMAIN, Valve, "valve.lawn", "lawn", {}),
    (DOMAIN, Valve, "valve.hedge", "hedge", {}),
    (DOMAIN, Relay, "switch.drip", "drip", {}),
    (
        "rachio",
        Relay,
        "switch.rachio_b",
        "c-zone-b",
        {"Zone number": 1, "Shade": "Lots"},
    ),
    ("rachio", Relay, "switch.rachio_a", "c-zone-a", {"Zone number": 2}),
    ("rachio", Relay, "switch.rachio_dawn", "c-schedule-d", {"Duration": "20 minutes"}),
    ("rachio", Flag, "binary_sensor.rachio_wet", "c-rain_sensor", {}),
    ("rainbird", Relay, "switch.bird_1", "mac-1", {"zone": 1}),
    ("hydrawise", Valve, "valve.hydra", "77_zone", {}),
    ("hydrawise", Flag, "binary_sensor.hydra", "77_is_watering", {}),
    ("hydrawise", Relay, "switch.hydra_manual", "77_manual_watering", {}),
    ("hydrawise", Reading, "sensor.hydra_next", "77_next_cycle", {}),
    ("rainmachine", Relay, "switch.machine_1", "mac_zone_1", {}),
    ("rainmachine", Relay, "switch.machine_1_enabled", "mac_zone_1_enabled", {}),
    ("wyzeapi", Press, "button.wyze_1", "mac-zone-1", WYZE_ZONE),
    ("wyzeapi", Minutes, "number.wyze_1", "mac-zone-1-quickrun-duration", {}),
    ("wyzeapi", Press, "button.wyze_stop", "mac-stop-all", {}),
]

SERVICES = {
    "rachio.start_watering": True,
    "rainbird.start_irrigation": True,
    "hydrawise.start_watering": True,
    "rainmachine.start_zone": True,
    "rainmachine.stop_zone": False,
}


def definition_of(name: str) -> dict[str, Any]:
    """Read a service from its own integration."""
    domain, service = name.split(".")
    path = Path(components.__file__).parent / domain / "services.yaml"
    return dict(load_yaml_dict(path)[service])


def check(definition: dict[str, Any], entity_id: str, data: dict[str, Any]) -> None:
    """Refuse what the definition does not allow."""
    fields = definition.get("fields", {})
    if not entity_id.startswith(definition["target"]["entity"]["domain"] + "."):
        raise ServiceValidationError(f"it does not take {entity_id}")
    needed = {key for key, about in fields.items() if about.get("required")}
    if wrong := (needed - data.keys()) | (data.keys() - fields.keys()):
        raise ServiceValidationError(f"missing or unknown: {wrong}")
    for key, value in data.items():
        bounds = fields[key]["selector"].get("number") or {"min": 1, "max": 180}
        if not isinstance(value, int) or not bounds["min"] <= value <= bounds["max"]:
            raise ServiceValidationError(f"{key} is out of range")


async def add_service(hass: HomeAssistant, name: str) -> None:
    """Offer one controller's service."""
    definition = await hass.async_add_executor_job(definition_of, name)

    async def handle(call: ServiceCall) -> None:
        data = dict(call.data)
        (entity_id,) = cv.entity_ids(data.pop("entity_id"))
        check(definition, entity_id, data)
        await note(hass, call=f"{name} {entity_id} {json.dumps(data)}")
        outlet = entity_id.replace("binary_sensor.", "valve.")
        await hass.data[DOMAIN][outlet].move(SERVICES[name])

    domain, service = name.split(".")
    hass.services.async_register(domain, service, handle)


async def patch_wyze(call: ServiceCall) -> None:
    """Offer the services of the patched Wyze integration, or take them away."""

    async def handle(call: ServiceCall) -> ServiceResponse:
        await note(call.hass, call=f"wyzeapi.{call.service} {json.dumps(call.data)}")
        return {"schedules": [{"name": "Dawn"}]} if call.return_response else None

    for service in (
        "run_sprinkler_zone",
        "stop_sprinkler",
        "refresh_sprinkler",
        "get_sprinkler_schedules",
    ):
        if call.data["on"]:
            call.hass.services.async_register(
                "wyzeapi", service, handle, supports_response=SupportsResponse.OPTIONAL
            )
        else:
            call.hass.services.async_remove("wyzeapi", service)


async def add_garden(hass: HomeAssistant) -> None:
    """Add the entities, as the water left them, and the services."""

    def last_moves() -> dict[str, bool]:
        log_of(hass).touch()
        lines = map(json.loads, log_of(hass).read_text().splitlines())
        return {line["entity"]: line["open"] for line in lines if "entity" in line}

    moves = {"switch.machine_1_enabled": True}
    moves |= await hass.async_add_executor_job(last_moves)
    for vendor, kind, entity_id, unique_id, attributes in GARDEN:
        entity = kind(
            Spec(entity_id, entity_id.split(".")[1].replace("_", " ").title())
        )
        entity._attr_unique_id = unique_id
        if isinstance(entity, Outlet):
            entity.flows = moves.get(entity_id, False)
        await add_entity(hass, vendor, entity, attributes)
    for name in SERVICES:
        await add_service(hass, name)
    hass.services.async_register(DOMAIN, "patch_wyze", patch_wyze)
