"""Playing at a table with a joint cut."""

from playwright.sync_api import expect


def joint_table(api, seats, **options):
    options = {"joint_cut": True, "signed_moves": True, "decision_seconds": 600, **options}
    options.setdefault("insurance", False)
    table = api.table(seats, "permanent_bank", **options)
    table.order("start").ok()
    return table


def sent(visitor):
    """Its answers to prompts."""
    posted = [it.post_data_json for it in visitor.requests if it.url.endswith("/actions")]
    return [action for action in posted if "prompt_id" in action]


def stand_to_the_end(visitor, ending="The match is over"):
    """The cards of a joint cut cannot be stacked, and a natural leaves nothing to decide."""
    over = visitor.page.get_by_role("heading", name=ending)
    expect(visitor.button("Stand").or_(over)).to_be_visible()
    if not over.is_visible():
        visitor.press("Stand")
    expect(over).to_be_visible()
