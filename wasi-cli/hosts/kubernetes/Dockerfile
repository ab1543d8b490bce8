# Build it in a folder that has the native wheel: docker build --tag IMAGE --file Dockerfile dist/native
FROM python:3.13-slim AS unpacked
COPY allot_rules-*linux*.whl /
RUN pip install --no-deps --target /wheel /allot_rules-*.whl

FROM debian:stable-slim
COPY --from=unpacked /wheel/allot_command/allot /usr/local/bin/allot
