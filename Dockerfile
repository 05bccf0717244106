FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/gateway \
 && python -m pip --python /opt/gateway/bin/python install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 gateway && install -d -o gateway -g gateway -m 700 /state
COPY --from=build /opt/gateway /opt/gateway
ENV PATH=/opt/gateway/bin:$PATH \
    XDG_STATE_HOME=/state \
    A2UI_GATEWAY_HOST=0.0.0.0 \
    A2UI_GATEWAY_PORT=8000
USER 10001
VOLUME /state
EXPOSE 8000
# http.client, unlike urllib, ignores a proxy that is set for reaching the agent.
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD python -c "import http.client, sys; \
c = http.client.HTTPConnection('127.0.0.1', $A2UI_GATEWAY_PORT); c.request('GET', '/healthz'); \
sys.exit(c.getresponse().status != 200)"
ENTRYPOINT ["a2ui-gateway"]
CMD ["serve"]
