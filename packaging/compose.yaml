# Gitea and the bot on one machine. docs/install.md has the steps.
name: wavestack

services:
  gitea:
    image: docker.gitea.com/gitea:1.25.5
    restart: unless-stopped
    environment:
      GITEA__server__ROOT_URL: http://localhost:3000/
      # By default Gitea drops webhooks to private addresses, such as the bot's.
      GITEA__webhook__ALLOWED_HOST_LIST: wavestack
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["gitea:/data"]

  wavestack:
    build: ..
    restart: unless-stopped
    depends_on: [gitea]
    volumes: ["wavestack:/var/lib/wavestack"]
    # The server's shutdown_grace, and the time that it takes to hand back its work.
    stop_grace_period: 15s
    cap_drop: [ALL]
    # Docker's defaults forbid the namespaces, the mounts and the new /proc that bubblewrap makes.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
      - no-new-privileges=true

volumes:
  gitea:
  wavestack:
