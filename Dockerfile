ARG BUILD_FROM=ghcr.io/home-assistant/base:3.24
ARG GO_IMAGE=docker.io/library/golang:1.26.8-alpine

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG COMMIT
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X hearthgate/pkg/buildinfo.commit=$COMMIT" -o /out/hearthgate ./cmd/hearthgate

FROM ${BUILD_FROM}
COPY rootfs /
COPY --from=build /out/hearthgate /opt/hearthgate/hearthgate
ARG BUILD_VERSION
ARG BUILD_ARCH
LABEL io.hass.type="app" io.hass.version="$BUILD_VERSION" io.hass.arch="$BUILD_ARCH"
