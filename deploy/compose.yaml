# One server on PostgreSQL. The server starts only once a token exists:
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)    # keep it: the database is made with it
#   docker compose run --rm skillgraph token create --user YOU --role admin
#   docker compose up -d
services:
  skillgraph:
    build: {context: .., dockerfile: deploy/Dockerfile}
    environment:
      SKILLGRAPH_DB: postgres://skillgraph@postgres/skillgraph?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: ["127.0.0.1:7411:7411"]
    depends_on:
      postgres: {condition: service_healthy}
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: skillgraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, skillgraph]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
