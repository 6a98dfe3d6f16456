# This image has not been built: the project's build machine has no Docker engine.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package twenty48

FROM debian:bookworm-slim
# The roots that a PostgreSQL server's certificate is checked against.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/twenty48 /usr/local/bin/
RUN install --directory --owner=nobody --mode=700 /data
USER nobody
WORKDIR /data
VOLUME /data
# Handhelds hear the announcement only with `--network host`. Otherwise it stays in the container's own network.
ENV TWENTY48_LISTEN=0.0.0.0:2048
EXPOSE 2048
ENTRYPOINT ["twenty48"]
CMD ["serve"]
