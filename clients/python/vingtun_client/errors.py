"""What the library raises."""

from collections.abc import Mapping
from typing import Any


class VingtunError(Exception):
    """A failure. Branch on `code`, and show `detail`.

    `problem` is the service's whole answer. The library's own codes have one of the same form:

    - `unreachable`: the service did not answer in time. A move may still have been made.
    - `already_answered`: this prompt has another answer from you, which cannot be recalled.
    - `untrusted_key`: the house signs with `problem["key"]`, which is not pinned. If it has
      changed its secret, pass that to `Vingtun.trust`.
    - `history_changed`: the house signed both of `problem["receipts"]`, which disagree. An honest
      failover does that too. Iterate again to go on.
    - `needs_newer_client`: the table has rules that this release cannot check.
    """

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.status: int | None = problem.get("status")

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class Cheating(VingtunError):
    """Signed events fail a check, or a view contradicts them.

    `evidence` is plain JSON, with the `view`, `events`, `receipts` and `keys`. The store keeps it.
    """

    @property
    def evidence(self) -> dict[str, Any]:
        evidence: dict[str, Any] = self.problem["evidence"]
        return evidence

    def __repr__(self) -> str:
        # The evidence is long, and may hold a face-down card.
        return f"Cheating({self.detail!r})"


def own_error(code: str, detail: str, **more: Any) -> VingtunError:
    return VingtunError({"code": code, "detail": detail, **more})
