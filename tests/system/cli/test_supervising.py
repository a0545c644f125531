from service.cli.children import Child
from service.cli.supervising import Restarter
from tests.support.processes import eventually


def test_a_child_that_keeps_stopping_is_started_later_each_time_until_it_settles():
    child = Child("API", ("sh", "-c", "exit 3"))
    restarter, now = Restarter(child, 0), 0
    for ran, wait in ((1, 1), (1, 2), (1, 4), (1, 8), (1, 16), (1, 30), (1, 30), (10, 1)):
        eventually(lambda: not child.alive)
        now, pid = now + ran, child.pid
        assert restarter.look(now) == f"The API stopped (status 3). Starting it again in {wait} s."
        restarter.look(now + wait - 0.1)
        assert child.pid == pid
        restarter.look(now := now + wait)
        assert child.pid != pid
    child.stop()


def test_an_obstacle_is_told_once_and_nothing_is_started_until_it_has_gone():
    obstacles = ["No room."]
    child = Child("API", ("sh", "-c", "kill -9 $$"), obstacle=lambda: obstacles[-1])
    restarter, pid = Restarter(child, 0), child.pid
    eventually(lambda: not child.alive)
    news = restarter.look(0)
    assert news.startswith("The API stopped (signal 9, Killed")
    assert news.endswith("). No room.")
    assert (restarter.look(100), child.pid) == (None, pid)
    obstacles.append(None)
    assert restarter.look(101) == "The API can run again. Starting it."
    assert child.pid != pid
    child.stop()
