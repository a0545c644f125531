"""Registering a webhook, and running its jobs."""

PRIVATE = {"VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}


def register(api, url, **more):
    return api.post("/v1/webhooks", {"url": url, **more}).ok()


def deliveries(api, hook):
    return api.get(f"/v1/webhooks/{hook['id']}/deliveries").ok()["deliveries"][::-1]


def seqs(server):
    return [received.event["seq"] for received in server.received]


def run_jobs(service, wind, seconds):
    """Stand in for the dispatcher, winding the clock from each job to the next."""
    start = wind(0)
    while True:
        [hook] = service.webhooks.of_app("test")
        due = service.webhook_sender.next_job(hook)
        if due is None or due > start + seconds * 1000:
            return
        wind(max(due - wind(0), 0) / 1000)
        service.webhook_sender.deliver(hook.id)
