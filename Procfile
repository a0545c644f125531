web: gunicorn --config python:service.gunicorn_config --bind ${VINGTUN_HOST:-0.0.0.0}:${PORT:-8000} service.wsgi:app
projector: python -m workers projector
timekeeper: python -m workers timekeeper
jobs: python -m workers jobs
