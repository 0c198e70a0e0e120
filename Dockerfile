FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium chromium-sandbox fonts-liberation fonts-noto-cjk tesseract-ocr tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 webrain \
    && install -d -o webrain -g webrain /data /work
# For hosts that cannot give Chrome its sandbox. It is used only if WEBRAIN_CHROME names it.
RUN printf '#!/bin/sh\nexec chromium --no-sandbox "$@"\n' >/usr/local/bin/chromium-no-sandbox \
    && chmod 755 /usr/local/bin/chromium-no-sandbox
COPY --from=build /source/target/release/webrain /usr/local/bin/webrain
COPY LICENSE /usr/share/doc/webrain/LICENSE

USER 1000:1000
ENV HOME=/home/webrain WEBRAIN_HOME=/data WEBRAIN_NO_KEYRING=true
WORKDIR /work
# tini reaps the processes that a browser leaves when it ends.
ENTRYPOINT ["tini", "--", "webrain"]
CMD ["mcp"]
