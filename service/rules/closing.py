"""Pausing a table, and closing it."""

from service.rules import events as e
from service.rules.dealing import retire_pack
from service.rules.play import Play
from service.rules.refusals import illegal
from service.rules.seating import unseat
from service.rules.terms import CloseReason


def pause(play: Play) -> None:
    if play.table.paused:
        raise illegal("The table is already paused.")
    play.emit(e.TablePaused())


def resume(play: Play) -> None:
    if not play.table.paused:
        raise illegal("The table is not paused.")
    play.emit(e.TableResumed())


def order_close(play: Play) -> None:
    if play.table.closing:
        raise illegal("The table is already closing, and will close when the round ends.")
    play.emit(e.CloseOrdered("operator"))


def close(play: Play, reason: CloseReason) -> None:
    table = play.table
    play.withdraw_prompts()
    retire_pack(play, "table_closed")
    for number in sorted(table.seats):
        unseat(play, table.seats[number])
    play.emit(e.TableClosed(reason))
