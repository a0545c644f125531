"""Giving texts to the JavaScript library's verifier."""

import json
import subprocess
from pathlib import Path

from tests.support.programs import program


def reports_on(cases, function="verifyLog"):
    """Each case is a `text`, and the verifier's options."""
    command = (program("node"), Path(__file__).parent / "js/verify-each.js", function)
    result = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
