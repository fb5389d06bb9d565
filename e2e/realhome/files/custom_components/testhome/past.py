"""Gives the test home a past."""

from homeassistant.core import ServiceCall
from homeassistant.helpers.recorder import get_instance


async def backdate(call: ServiceCall) -> None:
    """Record states, each a time in seconds, a value and attributes."""
    for seconds, value, attributes in call.data["states"]:
        call.hass.states.async_set(
            call.data["entity_id"], value, attributes, timestamp=seconds
        )
    recorder = get_instance(call.hass)
    await recorder.async_block_till_done()
    # The recorder takes the first state that it saw for the oldest.
    states = recorder.states_manager
    states._oldest_ts = min(states.oldest_ts or 0, call.data["states"][0][0])
