import pytest

from tests.system.day.house import open_house, play_three_days


@pytest.fixture(scope="module")
def played():
    with open_house() as house:
        house.main = play_three_days(house)
        yield house


@pytest.fixture
def house(played):
    """Three days have been played, and are over."""
    yield played
    played.meddle = lambda request, answer: None
