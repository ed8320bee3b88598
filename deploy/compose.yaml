# Three nodes on one machine. docs/guides/containers.md has the steps.
name: spillway

x-settings: &settings
  SPILLWAY_CLUSTER_MEMBERS: a=a:7616, b=b:7616, c=c:7616
  SPILLWAY_CLUSTER_LISTEN: 0.0.0.0:7616
  SPILLWAY_CLUSTER_KEY_STORE: /run/secrets/keys.p12
  SPILLWAY_CLUSTER_KEY_STORE_PASSWORD_FILE: /run/secrets/store-password
  SPILLWAY_CLUSTER_TRUST_STORE: /run/secrets/trust.p12
  SPILLWAY_CLUSTER_TRUST_STORE_PASSWORD: changeit
  SPILLWAY_KEY_STORE: /run/secrets/keys.p12
  SPILLWAY_KEY_STORE_PASSWORD_FILE: /run/secrets/store-password
  SPILLWAY_HTTP_HOST_NAMES: a, b, c
  SPILLWAY_USERS_ADMIN_FILE: /run/secrets/admin-password
  SPILLWAY_RIGHTS_ADMIN_MANAGE: ">"
  SPILLWAY_USERS_APP_FILE: /run/secrets/app-password
  SPILLWAY_RIGHTS_APP_SEND: ">"
  SPILLWAY_RIGHTS_APP_CONSUME: ">"
  SPILLWAY_USERS_PROMETHEUS_FILE: /run/secrets/prometheus-password
  SPILLWAY_RIGHTS_PROMETHEUS_VIEW: ">"
  # For the commands that docker compose exec runs.
  SPILLWAY_URL: failover:(ssl://a:61616,ssl://b:61616,ssl://c:61616)?trustStore=/run/secrets/trust.p12&trustStorePassword=changeit
  SPILLWAY_USER: admin
  SPILLWAY_PASSWORD_FILE: /run/secrets/admin-password

x-node: &node
  image: spillway
  pull_policy: never
  entrypoint:
    - sh
    - -c
    - spillway cluster init --if-new /etc/spillway/spillway.properties && exec spillway start /etc/spillway/spillway.properties
  secrets: [keys.p12, trust.p12, spillway.crt, store-password, admin-password, app-password, prometheus-password]
  healthcheck:
    test: [CMD, curl, --fail, --silent, --cacert, /run/secrets/spillway.crt, "https://localhost:8161/health/ready"]
    interval: 5s
    start_period: 5m
  mem_limit: 1g
  restart: unless-stopped
  stop_grace_period: 2m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  a:
    <<: *node
    environment:
      <<: *settings
      SPILLWAY_CLUSTER_NODE: a
    ports: ["127.0.0.1:61616:61616", "127.0.0.1:8161:8161"]
    volumes: ["a:/var/lib/spillway"]
  b:
    <<: *node
    environment:
      <<: *settings
      SPILLWAY_CLUSTER_NODE: b
    ports: ["127.0.0.1:61617:61616", "127.0.0.1:8162:8161"]
    volumes: ["b:/var/lib/spillway"]
  c:
    <<: *node
    environment:
      <<: *settings
      SPILLWAY_CLUSTER_NODE: c
    ports: ["127.0.0.1:61618:61616", "127.0.0.1:8163:8161"]
    volumes: ["c:/var/lib/spillway"]

volumes: {a: {}, b: {}, c: {}}

secrets:
  keys.p12: {file: secrets/keys.p12}
  trust.p12: {file: secrets/trust.p12}
  spillway.crt: {file: secrets/spillway.crt}
  store-password: {file: secrets/store-password}
  admin-password: {file: secrets/admin-password}
  app-password: {file: secrets/app-password}
  prometheus-password: {file: secrets/prometheus-password}
