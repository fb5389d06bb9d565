"""Asks for the home's size."""

from typing import Any

from homeassistant.config_entries import ConfigFlow, ConfigFlowResult

from .entity import DOMAIN


class CrowdFlow(ConfigFlow, domain=DOMAIN):
    """Creates the one entry."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the number of entities."""
        if user_input is None:
            return self.async_show_form(step_id="user")
        return self.async_create_entry(title="Crowd", data=user_input)
