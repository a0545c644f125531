# From the root of the checkout: docker build --file deploy/Dockerfile --tag vingtun .
FROM python:3.11-slim AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv --without-pip /opt/vingtun
RUN pip --python /opt/vingtun/bin/python install --no-cache-dir --only-binary :all: --no-deps --requirement requirements.txt
COPY pyproject.toml README.md ./
COPY service service
COPY workers workers
COPY clients/js clients/js
COPY clients/web clients/web
RUN pip --python /opt/vingtun/bin/python install --no-cache-dir --no-deps .

FROM python:3.11-slim
# A new volume that is mounted on the archive's directory takes its owner and mode from it.
RUN useradd --uid 10001 --user-group --no-create-home vingtun \
    && install --directory --mode 0700 --owner vingtun --group vingtun /var/lib/vingtun/archive
COPY --from=build /opt/vingtun /opt/vingtun
ENV PATH=/opt/vingtun/bin:$PATH VINGTUN_HOST=0.0.0.0
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000
CMD ["gunicorn", "--config", "python:service.gunicorn_config", "service.wsgi:app"]
