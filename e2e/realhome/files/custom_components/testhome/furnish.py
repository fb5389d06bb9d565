"""Fills the registries as an owner would."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr

from . import layout


def furnish(hass: HomeAssistant, device_ids: dict[str, str]) -> None:
    """Create floors, areas and labels, and assign devices and entities, once."""
    if fr.async_get(hass).floors:
        return
    areas = ar.async_get(hass)
    for floor_name, area_names in layout.FLOORS.items():
        floor = fr.async_get(hass).async_create(floor_name)
        for name in area_names:
            areas.async_update(
                areas.async_get_or_create(name).id,
                floor_id=floor.floor_id,
                aliases=layout.AREA_ALIASES.get(name, set()),
            )
    for name in layout.LABELS:
        lr.async_get(hass).async_create(name)
    for name, area_id in layout.DEVICE_AREAS.items():
        dr.async_get(hass).async_update_device(device_ids[name], area_id=area_id)
    for spec in layout.ENTITIES:
        er.async_get(hass).async_update_entity(
            spec.entity_id,
            area_id=spec.area,
            aliases=[er.COMPUTED_NAME, spec.alias] if spec.alias else [],
            labels={spec.label} if spec.label else set(),
            hidden_by=er.RegistryEntryHider.USER if spec.hidden else None,
        )


def create_devices(hass: HomeAssistant, entry: ConfigEntry) -> dict[str, str]:
    """Register the devices, and return their ids by name."""
    devices = dr.async_get(hass)
    ids: dict[str, str] = {}
    for name in layout.DEVICE_AREAS:
        ids[name] = devices.async_get_or_create(
            config_entry_id=entry.entry_id,
            identifiers={(layout.DOMAIN, name)},
            name=name,
            manufacturer="Test Works",
            model="Mark 1",
        ).id
    for name, parent in layout.CHILD_DEVICES.items():
        if not hasattr(devices, "async_get_or_create_child"):  # as in Core 2026.6
            ids[name] = devices.async_get_or_create(
                config_entry_id=entry.entry_id,
                identifiers={(layout.DOMAIN, name)},
                name=name,
                suggested_area=layout.DEVICE_AREAS[parent].title(),
            ).id
            continue
        ids[name] = devices.async_get_or_create_child(
            config_entry_id=entry.entry_id,
            identifiers={(layout.DOMAIN, name)},
            name=name,
            parent_device_id=ids[parent],
        ).id
    return ids
