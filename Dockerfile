FROM python:3.11-slim

# Build with --build-arg HEIC=1 to let the bot read iPhone photos that are sent as files.
# HEIC support is optional because the HEIC decoder's wheels are licensed under the GPL.
ARG HEIC=0

WORKDIR /app
COPY requirements requirements
RUN python -m venv venv \
    && venv/bin/pip install --no-cache-dir -r requirements/run.txt -r requirements/postgres.txt \
    && if [ "$HEIC" = 1 ]; then venv/bin/pip install --no-cache-dir -r requirements/heic.txt; fi

COPY pyproject.toml README.md LICENSE source/
COPY bot source/bot
COPY storage source/storage
COPY images source/images
RUN venv/bin/pip install --no-cache-dir --no-deps ./source \
    && rm -r source \
    && install -d -o 10001 -g 10001 /data

ENV PATH=/app/venv/bin:$PATH DATA_DIR=/data HOST=0.0.0.0 PORT=8080
USER 10001:10001
VOLUME /data
EXPOSE 8080

# The health check uses http.client, because urllib would obey a proxy set in the environment.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/healthz'); r = c.getresponse(); print(r.read().decode()); exit(r.status != 200)"]

ENTRYPOINT ["slidebot"]
