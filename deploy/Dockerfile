# Build from the repository's root: docker build -f deploy/Dockerfile -t skillgraph .
FROM golang:1.26 AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The archives let /install.sh hand the command to every platform, and not only to that of the image.
RUN make build dist && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/skillgraph /bin/skillgraph
COPY --from=build /src/dist /dist
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PATH=/bin HOME=/data TMPDIR=/data
ENV SKILLGRAPH_ADDR=:7411 SKILLGRAPH_DB=/data/skillgraph.db SKILLGRAPH_DIST=/dist SKILLGRAPH_LOG_FORMAT=json
VOLUME /data
EXPOSE 7411
ENTRYPOINT ["skillgraph"]
CMD ["serve"]
