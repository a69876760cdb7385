# From the top of the repository: docker build -f packaging/Dockerfile -t netx .
FROM golang:1.26 AS build
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-cjk
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X netx/internal/app.version=$VERSION" -o /out/netx ./cmd/netx \
    && mkdir -m 0700 /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/netx /usr/bin/netx
COPY --from=build /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc /usr/share/fonts/opentype/noto/
COPY --from=build --chown=nonroot:nonroot /out/data /data
ENV NETX_DATA_DIR=/data NETX_LISTEN=0.0.0.0:8890
VOLUME /data
EXPOSE 8890
ENTRYPOINT ["netx"]
CMD ["serve"]
