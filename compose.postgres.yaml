# Two webhook workers on one PostgreSQL, behind Caddy, which gets its own certificate.
# Put BOT_TOKEN, DOMAIN and POSTGRES_PASSWORD in .env, and APP_URL for the Mini App. Then:
#   docker compose -f compose.postgres.yaml up -d --build
x-service: &service
  restart: unless-stopped
  logging:
    driver: local # it rotates; the default grows without end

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
      - data:/data # only backups go here
      - ./pictures:/app/pictures:ro # played if .env has IMAGES_DIR=pictures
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
      # By TCP, since the server that sets up a new volume answers on its socket, and then stops.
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
    # Only the webhook and the app are passed on, so /metrics stays private.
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
