# The gateway and the demo agent, at http://localhost:8000
#   docker compose up
#
# nginx, two replicas and Redis, at http://localhost:8080
#   echo "A2UI_GATEWAY_SECRET=$(openssl rand -hex 32)" >> .env
#   docker compose --profile replicas up nginx

x-settings: &settings
  A2UI_GATEWAY_AGENT: http://agent:9000
  # There is no sign-in, so the ports below are published on loopback only.
  A2UI_GATEWAY_ALLOW_ANONYMOUS: "true"

x-replica: &replica
  profiles: [replicas]
  build: .
  environment:
    <<: *settings
    A2UI_GATEWAY_STORE: redis://redis:6379
    # A replica refuses to start without it.
    A2UI_GATEWAY_SECRET: ${A2UI_GATEWAY_SECRET:-}
  networks: [default, store]
  depends_on:
    agent: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  gateway:
    build: .
    environment: *settings
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["state:/state"]
    depends_on:
      agent: {condition: service_healthy}

  agent:
    build: .
    command: [demo-agent, --host, 0.0.0.0, --port, "9000"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 9000))"]
      interval: 2s

  replica-1: *replica
  replica-2: *replica

  nginx:
    profiles: [replicas]
    image: nginx:stable-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      replica-1: {condition: service_healthy}
      replica-2: {condition: service_healthy}

  redis:
    profiles: [replicas]
    image: redis:8-alpine
    # With any other appendfsync, Redis may acknowledge a write that a crash then loses.
    command: [redis-server, --appendonly, "yes", --appendfsync, always]
    networks: [store]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s

networks:
  store:
    internal: true

volumes:
  state:
  redis:
