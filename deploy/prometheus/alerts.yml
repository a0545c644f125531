groups:
  - name: vingtun
    rules:
      - alert: VingtunDown
        expr: up{job="vingtun"} == 0
        for: 1m
        annotations: {summary: "No web process is ready, as when Redis is down, or the token is wrong."}
      - alert: VingtunRedisDown
        expr: vingtun_redis_up == 0
        for: 1m
        annotations: {summary: "Redis cannot be used, so nobody can play. /readyz says why."}
      - alert: VingtunQueueDown
        expr: vingtun_queue_down > 0
        for: 1m
        annotations: {summary: "Webhooks and audits wait for RQ's Redis. /readyz says why."}
      - alert: VingtunLedgerAtRisk
        expr: vingtun_redis_risks{code!="cannot_tell"} > 0
        for: 1m
        annotations: {summary: "Redis has the risk {{ $labels.code }}. /readyz says what to change."}
      - alert: VingtunWritesStopped
        expr: vingtun_writes_stopped > 0
        for: 1m
        annotations: {summary: "Nobody can play, since Redis could lose the moves. /readyz says why."}
      - alert: VingtunHistoryLost
        expr: increase(vingtun_exposed_packs_total[10m]) > 0
        annotations: {summary: "Redis failed over or was restored, so rounds in hand were voided."}
      - alert: VingtunWorkerMissing
        expr: vingtun_workers == 0
        for: 1m
        annotations: {summary: "No {{ $labels.role }} worker is alive."}
      - alert: VingtunErrors
        expr: >
          sum(rate(vingtun_requests_total{status=~"5.."}[5m]))
          / sum(rate(vingtun_requests_total[5m])) > 0.01
        for: 5m
        annotations: {summary: "More than 1% of requests fail."}
      - alert: VingtunProjectorBehind
        expr: vingtun_projector_lag_seconds > 5
        for: 2m
        annotations: {summary: "The books and the lobby are stale."}
      - alert: VingtunTurnsLate
        expr: vingtun_deadlines_overdue > 0
        for: 2m
        annotations: {summary: "Defaults and bots are not being played on time."}
      - alert: VingtunWebhooksGivenUp
        expr: increase(vingtun_webhook_deliveries_total{outcome="given_up"}[1h]) > 0
        annotations: {summary: "A webhook's receiver failed every attempt at a delivery."}
      - alert: VingtunCashOutsLate
        expr: vingtun_follow_ups_overdue > 0 or rate(vingtun_follow_up_failures_total[1m]) > 0
        for: 2m
        annotations: {summary: "Chips are not getting back to wallets, or places in rooms freed."}
      - alert: VingtunBuyInsRefunded
        expr: increase(vingtun_wallet_entries_total{reason="refund"}[10m]) > 20
        annotations: {summary: "Many buy-ins are left half done, as when web processes keep dying."}
