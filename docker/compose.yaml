# With CASSIS_SEGMENT_TOKEN set:
#   docker compose -f docker/compose.yaml up --build -d        on the CPU
#   docker compose -f docker/compose.yaml up --build -d cuda   on one GPU
name: cassis-segment

x-server: &server
  environment:
    CASSIS_SEGMENT_TOKEN: ${CASSIS_SEGMENT_TOKEN:?set it to a long random word}
  ports:
    - 127.0.0.1:${CASSIS_SEGMENT_PORT:-8080}:8080
  # The image is built here. Never look for one of this name in a registry.
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 60s

services:
  cpu:
    <<: *server
    image: cassis-segment
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}

  cuda:
    <<: *server
    profiles: [cuda]
    image: cassis-segment:cuda
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
