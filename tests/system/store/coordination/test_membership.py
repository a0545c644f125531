"""Workers of one kind share the partitions."""

from service.store import keys
from service.store.coordination.membership import Assignment
from tests.support.processes import eventually
from workers.projector import Projector
from workers.timekeeper import Timekeeper

EVERYTHING = list(keys.PARTITIONS)


def covered(shares):
    return sorted(partition for assignment in shares for partition in assignment.partitions())


def test_each_partition_has_one_worker_as_they_come_leave_and_die(redis):
    shares = [Assignment(redis.client, "projector") for _ in range(3)]
    other_kind = Assignment(redis.client, "timekeeper")
    eventually(lambda: covered(shares) == EVERYTHING)
    assert sorted(len(assignment.partitions()) for assignment in shares) == [5, 5, 6]
    assert covered([other_kind]) == EVERYTHING
    shares.pop().give_up()
    eventually(lambda: covered(shares) == EVERYTHING)
    shares.pop()
    eventually(lambda: covered(shares) == EVERYTHING)


def test_a_worker_leaves_the_partitions_of_others_alone(api, service, wind):
    table = api.table(2, decision_seconds=30).play("1 start")
    own = [keys.partition_of(table.id)]
    others = [partition for partition in keys.PARTITIONS if partition not in own]
    wind(31)

    def after_steps(partitions):
        Timekeeper(service).step(partitions)
        Projector(service.client).step(partitions)
        return len(table.events(kind="pack_cut")), len(api.get("/v1/tables").ok()["tables"])

    assert [after_steps(others), after_steps(own)] == [(0, 0), (1, 1)]
