# One process and SQLite. Put BOT_TOKEN in .env, then: docker compose up -d --build
# For the Mini App behind Caddy, add DOMAIN and APP_URL, and put --profile app before up.
services:
  bot:
    build: .
    env_file: .env
    # Whatever .env says, these must agree with the volume and the health check.
    environment:
      DATA_DIR: /data
      HOST: 0.0.0.0
      PORT: "8080"
    volumes:
      - data:/data
      - ./pictures:/app/pictures:ro # played if .env has IMAGES_DIR=pictures
    # For /healthz, /metrics, and a proxy or tunnel on this host.
    ports:
      - 127.0.0.1:8080:8080
    restart: unless-stopped
    logging:
      driver: local # it rotates; the default grows without end

  proxy:
    profiles: [app]
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN:-localhost} --to bot:8080
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    restart: unless-stopped
    logging:
      driver: local

volumes:
  certificates:
  data:
