# From the project's root: docker build -f deploy/Dockerfile -t manille .
FROM python:3.11-slim-bookworm AS build

# An empty value leaves out Numba, and with it the expert bot and analysis.
ARG EXTRAS="[solver]"
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/manille \
    && pip --python /opt/manille/bin/python install --no-cache-dir \
        --constraint requirements.lock ".${EXTRAS}"

FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --no-log-init --home-dir /data manille \
    && install --directory --owner manille --group manille /data
COPY --from=build /opt/manille /opt/manille
ENV PATH="/opt/manille/bin:$PATH" NUMBA_CACHE_DIR=/tmp/numba
USER 10001
# With no settings, the SQLite database and the signing key are made here.
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["manille"]
CMD ["serve", "--host", "0.0.0.0"]
