# Three servers on one PostgreSQL, behind a load balancer with no sticky routing.
# This has not been run: the project's build machine has no Docker engine.
#
#   POSTGRES_PASSWORD=letters-and-digits docker compose --file deploy/compose.yaml up --build
name: twenty48

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: twenty48
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=twenty48]
      interval: 2s
      retries: 30

  server:
    build: ..
    restart: unless-stopped
    deploy:
      replicas: 3
    depends_on:
      database:
        condition: service_healthy
    environment:
      TWENTY48_DATABASE: postgres://twenty48:${POSTGRES_PASSWORD:?choose a password}@database/twenty48
      TWENTY48_TRUSTED_PROXY: 172.30.48.200
      TWENTY48_LOG_FORMAT: json
      # Only the balancer can reach these servers.
      TWENTY48_NO_ANNOUNCE: "true"

  balancer:
    image: nginx:1.30
    restart: unless-stopped
    depends_on: [server]
    ports:
      - "2048:2048"
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./balancer.conf:/etc/nginx/conf.d/default.conf:ro
    ulimits:
      nofile: 65536
    # These requests are how nginx finds a server that is unwell. There are six, so that they reach every server.
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:2048/healthz?[1-6]"]
      interval: 1s
    networks:
      default:
        ipv4_address: 172.30.48.200

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.48.0/24

volumes:
  database:
