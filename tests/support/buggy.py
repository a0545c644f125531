"""The web worker, with a bug that strikes when a socket is to be sent one unlucky buy-in."""

from service.server import worker

SETTINGS = {"GUNICORN_CMD_ARGS": "--worker-class tests.support.buggy.WebWorker"}
UNLUCKY = 1313


class WebWorker(worker.WebWorker):
    def load_wsgi(self):
        super().load_wsgi()
        # Not at the top: the master imports this module before gevent has patched anything.
        from service.api import replies, table_socket

        def as_json(lines):
            if any(b'"amount":%d' % UNLUCKY in line.json for line in lines):
                raise ZeroDivisionError
            return replies.as_json(lines)

        table_socket.as_json = as_json


# Of the private game: the hands, their true outcome and multiple, and a wrong one.
WRONG_PAYOUTS = [
    (("T 8", "A K"), ("natural", 2), ("natural", 3)),
    (("A K", "T 8"), ("banker_natural", -2), ("banker_natural", -1)),
    (("A K", "A Q"), ("both_naturals", -1), ("both_naturals", -2)),
    (("T 8", "T 8"), ("tie_to_bank", -1), ("higher", 1)),
    (("T 8", "T 7"), ("lower", -1), ("lower", 0)),
    (("T 8", "T 9"), ("higher", 1), ("higher", 2)),
    (("T 8", "T 6 K"), ("bust", -1), ("bust", -2)),
    (("T 6 K", "T 8"), ("banker_bust", 1), ("lower", -1)),
    (("T 8", "2 3 2 4 5 A"), ("card_bonus", 4), ("card_bonus", 2)),
    (("T 8", "7 7 7"), ("three_sevens", 2), ("three_sevens", 3)),
]
