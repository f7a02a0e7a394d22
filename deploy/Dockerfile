# Build from the repository's root: docker build -f deploy/Dockerfile -t skillgraph .
FROM golang:1.26 AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/skillgraph /bin/skillgraph
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PATH=/bin HOME=/data TMPDIR=/data SKILLGRAPH_ADDR=:7411 SKILLGRAPH_DB=/data/skillgraph.db SKILLGRAPH_LOG_FORMAT=json
VOLUME /data
EXPOSE 7411
ENTRYPOINT ["skillgraph"]
CMD ["serve"]
