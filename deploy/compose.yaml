# The whole service on one machine. docs/deploying.md says how to start it.
name: vingtun

# Docker keeps a log for ever unless told, on the disk that holds Redis. This is 100 MB a service.
x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "5"}

x-vingtun: &vingtun
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Any other setting goes in here, such as VINGTUN_METRICS_TOKEN, VINGTUN_ARCHIVE_URL or AWS_*.
  env_file:
    - path: .env
      required: false
  environment:
    REDIS_URL: redis://default:${REDIS_PASSWORD:?see docs/deploying.md}@redis:6379
    VINGTUN_SECRET_KEY: ${VINGTUN_SECRET_KEY:?see docs/deploying.md}
    VINGTUN_ARCHIVE_URL: ${VINGTUN_ARCHIVE_URL:-/var/lib/vingtun/archive}
    VINGTUN_HOST: 0.0.0.0
    PORT: "8000"
  volumes:
    - archive:/var/lib/vingtun/archive
  depends_on:
    redis:
      condition: service_healthy
  logging: *logging
  restart: unless-stopped
  stop_grace_period: 25s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *vingtun
    # On loopback only, for a proxy that adds TLS.
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, os, sys
          link = http.client.HTTPConnection("127.0.0.1", int(os.environ["PORT"]))
          link.request("GET", "/readyz")
          sys.exit(link.getresponse().status != 200)
      interval: 10s
      timeout: 5s
      start_period: 30s

  # The workers have no port to check. The metric vingtun_workers says which are alive.
  projector:
    <<: *vingtun
    command: [python, -m, workers, projector]

  timekeeper:
    <<: *vingtun
    command: [python, -m, workers, timekeeper]

  jobs:
    <<: *vingtun
    command: [python, -m, workers, jobs]

  redis:
    image: redis:8
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      # At most half of the memory that is free: rewriting the file can take as much again.
      - --maxmemory
      - ${REDIS_MAXMEMORY:-1gb}
      - --save
      - ""
      - --requirepass
      - ${REDIS_PASSWORD:?see docs/deploying.md}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deploying.md}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 5s
      # Loading a long file.
      start_period: 10m
    logging: *logging
    restart: unless-stopped
    stop_grace_period: 1m
    user: redis
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  redis:
  archive:
