"""Services that make what the diagnostics report: new services and logged errors."""

import logging
from typing import Any

from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers.service import async_set_service_schema

from .layout import DOMAIN

LOGGER = logging.getLogger(__name__)


@callback
def offer(call: ServiceCall) -> None:
    """Register a service with these fields, or remove it if there are none."""
    hass, name, fields = call.hass, call.data["name"], call.data["fields"]
    if hass.services.has_service(DOMAIN, name):
        hass.services.async_remove(DOMAIN, name)
    if fields is not None:
        hass.services.async_register(DOMAIN, name, lambda _: None)
        schema: dict[str, Any] = {"fields": {field: {} for field in fields}}
        async_set_service_schema(hass, DOMAIN, name, schema)


@callback
def complain(call: ServiceCall) -> None:
    """Log an exception with its traceback, as a failing integration does."""
    try:
        raise ConnectionError(call.data["text"])  # noqa: TRY301
    except ConnectionError:
        LOGGER.exception("Could not reach %s", call.data["text"])


def add_troubles(hass: HomeAssistant) -> None:
    """Offer both services."""
    for handler in (offer, complain):
        hass.services.async_register(DOMAIN, handler.__name__, handler)
