FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/package

FROM node:22-bookworm-slim
COPY --from=build /src/build/fleetgate_*.deb /tmp/
# The user gets a fixed number, by which a volume's owner and Kubernetes know it.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/fleetgate fleetgate \
    && apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends /tmp/fleetgate_*.deb git python3-venv tini \
    && rm -r /tmp/fleetgate_*.deb /var/lib/apt/lists/* \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.14.0 \
    && ln -s /opt/uv/bin/uv /opt/uv/bin/uvx /usr/local/bin/

USER 10001
ENV HOME=/var/lib/fleetgate FLEETGATE_LISTEN=0.0.0.0:7337
WORKDIR /var/lib/fleetgate
VOLUME /var/lib/fleetgate
EXPOSE 7337
HEALTHCHECK CMD ["fleetgate", "servers"]
# The node waits only for its own children, so tini reaps what `docker exec` leaves behind.
ENTRYPOINT ["tini", "--", "fleetgate"]
CMD ["serve"]
