# From the repository's root: docker compose -f conf/compose.yaml up --build
name: fleetgate

services:
  fleetgate:
    build: ..
    image: fleetgate
    restart: unless-stopped
    # The port is open to this machine alone. Beyond it, set FLEETGATE_TLS_CERT and FLEETGATE_TLS_KEY in
    # place of plain HTTP, and your own FLEETGATE_PUBLIC_URL.
    ports:
      - 127.0.0.1:7337:7337
    environment:
      FLEETGATE_ALLOW_PLAIN_HTTP: "true"
      FLEETGATE_PUBLIC_URL: http://127.0.0.1:7337
      FLEETGATE_IMPORT: /etc/fleetgate/fleet.json
    volumes:
      - data:/var/lib/fleetgate
      - ./demo.json:/etc/fleetgate/fleet.json:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Open calls get 5 s, and then each server is asked to end.
    stop_grace_period: 30s

volumes:
  data:
