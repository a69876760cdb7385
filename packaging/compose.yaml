# Three replicas on PostgreSQL, behind nginx, at http://127.0.0.1:8890.
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > packaging/.env
#   docker compose -f packaging/compose.yaml up -d
#   docker compose -f packaging/compose.yaml exec netx netx token create --name me --scopes alarms:read,ne:read
name: netx

services:
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: netx
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in packaging/.env}
    volumes: [db:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, netx]
      interval: 2s
      retries: 30

  netx:
    build: { context: .., dockerfile: packaging/Dockerfile }
    restart: unless-stopped
    deploy: { replicas: 3 }
    depends_on:
      db: { condition: service_healthy }
    environment:
      NETX_DATABASE_URL: postgres://netx:${POSTGRES_PASSWORD}@db/netx
      NETX_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16 # Docker's own networks
    volumes: [keys:/data] # the master key and the bootstrap token, which the replicas share
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s

  proxy:
    image: nginx:stable
    restart: unless-stopped
    depends_on:
      netx: { condition: service_started, restart: true } # nginx looks the replicas up when it starts
    ports: ["127.0.0.1:8890:8080"]
    volumes: [./nginx.conf:/etc/nginx/conf.d/default.conf:ro]

volumes:
  db:
  keys:
