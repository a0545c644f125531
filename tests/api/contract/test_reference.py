"""What /docs gives Swagger UI to draw for a route."""

import json
import subprocess

from tests.support.programs import program
from tests.support.spec import OPERATIONS, SPEC

RESOLVE_EACH = """
const [whole, paths] = %s;
for (const path of paths)
  resolveSubtree(whole, path).then(({ spec }) => console.log(JSON.stringify(spec)));
"""


def test_a_route_is_resolved_whole_and_lists_the_causes_once(api):
    client = api.target.test_client()
    assert "fn: { resolveSubtree }" in client.get("/docs", buffered=True).text
    paths = [["paths", path, method.lower()] for method, path, _ in OPERATIONS.values()]
    script = client.get("/docs/resolver.js", buffered=True).text
    script += RESOLVE_EACH % json.dumps([SPEC, paths])
    output = subprocess.check_output(program("node"), input=script, text=True, timeout=60)
    routes = dict(zip(OPERATIONS, output.splitlines(), strict=True))
    assert [name for name, route in routes.items() if '"$ref"' in route] == []
    # Listing every cause under every event is what would make a route slow to open.
    causes = {name: route.count('schemas/StakeCause"}') for name, route in routes.items()}
    assert causes["send_action"] == max(causes.values()) == 1
