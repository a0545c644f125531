"""The pages of the last release, which kept everything in localStorage."""

import subprocess
from functools import cache

import pytest

from tests.support.releases import SECOND_RELEASE, in_history
from tests.support.spec import ROOT


@cache
def released(path):
    if not in_history(SECOND_RELEASE):
        pytest.skip(f"needs commit {SECOND_RELEASE} in the git history")
    return subprocess.check_output(("git", "show", f"{SECOND_RELEASE}:{path}"), cwd=ROOT, text=True)


def serve_released_page(page, origin):
    """The reference client gets that release's markup and scripts."""

    def old_script(route):
        path = "service" + route.request.url.removeprefix(origin)
        route.fulfill(body=released(path), content_type="text/javascript")

    markup = released("service/web/index.html")
    page.route(f"{origin}/", lambda route: route.fulfill(body=markup, content_type="text/html"))
    page.route("**/web/js/**", old_script)
