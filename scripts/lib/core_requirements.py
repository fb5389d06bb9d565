"""Print the requirements of the installed Core and of the test home's integrations.

Core's package leaves them out, and would fetch them at start, which it cannot
do in a namespace without a network.
"""

import json
from pathlib import Path

from homeassistant import bootstrap, const

USED_BY_TEST_HOME = {
    "demo",
    "group",
    "isal",
    "local_calendar",
    "local_todo",
    "mcp_server",  # a peer in the benchmark
    "mobile_app",
    "recorder",
    "switch_as_x",
    "template",
}


def main() -> None:
    """Follow the manifests' dependencies and print what they require."""
    components = Path(bootstrap.__file__).parent / "components"
    pending = {*bootstrap.DEFAULT_INTEGRATIONS, *const.Platform, *USED_BY_TEST_HOME}
    seen: set[str] = set()
    requirements = {f"homeassistant=={const.__version__}"}
    while pending:
        domain = pending.pop()
        seen.add(domain)
        manifest = json.loads((components / domain / "manifest.json").read_text())
        requirements.update(manifest.get("requirements", []))
        pending.update(manifest.get("dependencies", []))
        pending.update(manifest.get("after_dependencies", []))
        pending -= seen
    print("\n".join(sorted(requirements)))


if __name__ == "__main__":
    main()
