# This file runs two bot processes that share one PostgreSQL database. Both receive Telegram's
# webhook through Caddy, which obtains its own TLS certificate. It needs Compose 2.23.1.
# Put BOT_TOKEN, DOMAIN and POSTGRES_PASSWORD in .env, add APP_URL for the Mini App, then run:
#   docker compose -f compose.postgres.yaml up -d --build
x-service: &service
  restart: unless-stopped
  logging:
    # The local driver rotates the logs. Docker's default driver lets them grow without limit.
    driver: local

services:
  bot:
    <<: *service
    build: .
    deploy:
      replicas: 2
    env_file: .env
    environment:
      DATABASE_URL: postgresql://slidebot@database/slidebot
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      WEBHOOK_URL: https://${DOMAIN:?set it in .env}/telegram
      HOST: 0.0.0.0
      PORT: "8080"
    volumes:
      # The games are in PostgreSQL, so this volume holds only backups.
      - data:/data
      # The bot plays the pictures in this folder if .env has IMAGES_DIR=pictures.
      # Anyone who finds the bot can then see them, unless ALLOWED_CHATS is set.
      - ./pictures:/app/pictures:ro
    depends_on:
      database:
        condition: service_healthy

  database:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: slidebot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # The check connects by TCP. A new volume is set up by a temporary PostgreSQL server, which
      # would pass a check on the Unix socket and then stop.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, slidebot]
      interval: 5s
      retries: 12

  proxy:
    <<: *service
    image: caddy:2
    ports:
      - "80:80"
      - "443:443"
    configs:
      - source: caddy
        target: /etc/caddy/Caddyfile
    volumes:
      - certificates:/data

configs:
  caddy:
    # Caddy forwards only the webhook and the Mini App to the bot, so /metrics stays private.
    content: |
      ${DOMAIN:?set it in .env} {
        @bot path /telegram /app /app/*
        reverse_proxy @bot {
          dynamic a bot 8080 {
            refresh 5s
          }
          lb_try_duration 5s
        }
      }

volumes:
  certificates:
  data:
  database:
