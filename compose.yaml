# This file runs the bot as one process with an SQLite database. Put BOT_TOKEN in .env, then run:
#   docker compose up -d --build
# To serve the Mini App through Caddy as well, add DOMAIN and APP_URL to .env, then run:
#   docker compose --profile app up -d --build
services:
  bot:
    build: .
    env_file: .env
    # These settings override .env, because they must match the data volume and the health check.
    environment:
      DATA_DIR: /data
      HOST: 0.0.0.0
      PORT: "8080"
    volumes:
      - data:/data
      # The bot plays the pictures in this folder if .env has IMAGES_DIR=pictures.
      # Anyone who finds the bot can then see them, unless ALLOWED_CHATS is set.
      - ./pictures:/app/pictures:ro
    # Only this host can reach the port, to read /healthz and /metrics or to run a proxy or tunnel.
    ports:
      - 127.0.0.1:8080:8080
    restart: unless-stopped
    logging:
      # The local driver rotates the logs. Docker's default driver lets them grow without limit.
      driver: local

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
