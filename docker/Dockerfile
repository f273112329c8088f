# From the top of the checkout:
#   docker build -f docker/Dockerfile -t cassis-segment .
#   docker build -f docker/Dockerfile -t cassis-segment:cuda --target cuda .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build-cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY . /src
RUN python -m venv /opt/venv && /opt/venv/bin/pip install "/src[server,pbj]"

# torch's wheels bring the CUDA libraries, and the NVIDIA Container Toolkit brings the driver.
FROM build-cpu AS build-cuda
RUN /opt/venv/bin/pip install "/src[torch]"

FROM ${BASE} AS runtime
RUN useradd --uid 10001 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin segmenter
COPY docker/healthcheck.py /opt/healthcheck.py
RUN chmod a+r /opt/healthcheck.py
ENV PATH=/opt/venv/bin:$PATH HF_HUB_OFFLINE=1
USER 10001
WORKDIR /tmp
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python", "/opt/healthcheck.py"]
ENTRYPOINT ["cassis-segment"]

FROM runtime AS cuda
COPY --from=build-cuda /opt/venv /opt/venv
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
CMD ["serve", "--host", "0.0.0.0", "--port", "8080", "--device", "cuda"]

FROM runtime AS cpu
COPY --from=build-cpu /opt/venv /opt/venv
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
