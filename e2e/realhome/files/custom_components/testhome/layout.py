"""What the test home contains."""

from dataclasses import dataclass

from homeassistant.const import EntityCategory

DOMAIN = "testhome"

FLOORS = {
    "Ground Floor": ["Kitchen", "Office", "Salon", "Hall", "Study", "Garage"],
    "First Floor": ["Bedroom East", "Bedroom West", "Nursery", "Attic"],
}
AREA_ALIASES = {"Salon": {"Lounge"}}
LABELS = ["Night"]
DEVICE_AREAS = {"Study Hub": "study", "Side Door": "hall"}
CHILD_DEVICES = {"Hub Outlet": "Study Hub"}


@dataclass(frozen=True)
class Spec:
    """One entity, and what the owner has set for it."""

    entity_id: str
    name: str
    area: str | None = None
    device: str | None = None
    alias: str | None = None
    label: str | None = None
    device_class: str | None = None
    category: EntityCategory | None = None
    hidden: bool = False
    disabled: bool = False


ENTITIES = [
    Spec("light.office_desk", "Desk Lamp", "office", alias="Reading light"),
    Spec("light.office_ceiling", "Office Ceiling", "office"),
    Spec("light.office_hidden", "Office Hidden", "office", hidden=True),
    Spec("light.kitchen_spots", "Kitchen Spots", "kitchen"),
    Spec("light.kitchen_strip", "Kitchen Strip", "kitchen", label="night"),
    Spec("light.hall_lamp", "Hall Lamp", "hall", label="night"),
    Spec("light.oben_flur", "Oben Flur", "attic"),
    Spec("light.corner", "Grüne Ecke", "salon"),
    Spec("light.east_bedside", "Bedside", "bedroom_east"),
    Spec("light.west_bedside", "Bedside", "bedroom_west"),
    Spec("light.nursery_lamp", "Cot Lamp", "nursery"),
    Spec("switch.office_heater", "Office Heater", "office"),
    Spec("switch.office_led", "Status LED", "office", category=EntityCategory.CONFIG),
    Spec("switch.p1", "书房 智能插座"),
    Spec("switch.hub_outlet", "Power", device="Hub Outlet"),
    Spec("switch.gate_relay", "Gate Relay"),
    Spec("switch.strike_relay", "Strike Relay"),
    Spec("switch.moody", "Moody Plug"),
    Spec("sensor.t_04", "T 04", alias="Snug temperature"),
    Spec("sensor.hub_inherits", "Inherits", device="Study Hub"),
    Spec("sensor.hub_moved", "Moved", "hall", device="Study Hub"),
    Spec("sensor.hub_signal", "Signal", device="Study Hub", disabled=True),
    Spec("sensor.nursery_window", "Nursery Window"),
    Spec("climate.salon_spare", "Spare Thermostat", "attic"),
    Spec("cover.salon_blind", "Salon Blind", "salon", device_class="blind"),
    Spec("cover.garage_blind", "Garage Blind", "garage", device_class="blind"),
    Spec("cover.carport", "Carport", "garage", device_class="garage"),
    Spec("lock.side_door", "Lock", device="Side Door"),
    Spec("scene.hub_arrival", "Hub Arrival"),
    Spec("button.side_door_unlatch", "Unlatch", device="Side Door"),
]
