"""The test home's one config entry, which devices need."""

from typing import Any

from homeassistant.config_entries import ConfigFlow, ConfigFlowResult

from .layout import DOMAIN


class TestHomeFlow(ConfigFlow, domain=DOMAIN):
    """Creates the entry with no questions."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Create the entry."""
        return self.async_create_entry(title="Test home", data={})
