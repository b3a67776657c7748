# One process and SQLite. Put BOT_TOKEN in .env, then: docker compose up -d --build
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
    # For /healthz, /metrics, and a webhook behind a proxy on this host.
    ports:
      - 127.0.0.1:8080:8080
    restart: unless-stopped
    logging:
      driver: local # it rotates; the default grows without end

volumes:
  data:
