FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /wavestack ./cmd/wavestack

# Agents and gates see this image's /usr, so add your projects' toolchains in an image that starts from it.
FROM node:26-bookworm-slim
ARG AGENT=@anthropic-ai/claude-code
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git make tini \
 && rm -rf /var/lib/apt/lists/* \
 && npm install --global "$AGENT" \
 && npm cache clean --force \
 && useradd --system --home-dir /var/lib/wavestack wavestack \
 && install -d -o wavestack -g wavestack -m 700 /var/lib/wavestack
COPY --from=build /wavestack /usr/bin/wavestack
USER wavestack
WORKDIR /var/lib/wavestack
VOLUME /var/lib/wavestack
EXPOSE 7420
# tini reaps the processes that git and bubblewrap leave behind.
ENTRYPOINT ["tini", "--", "wavestack"]
CMD ["serve"]
