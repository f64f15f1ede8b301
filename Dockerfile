# See docs/deploying.md. CI runs these steps without a container engine, so keep every path in a command relative.

FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm pack --silent && mv veridict-*.tgz veridict.tgz

FROM node:24-slim
USER node
WORKDIR /home/node
COPY --from=build /build/veridict.tgz .
# More packages: the engines of the embedded models, or those that your policies' modules import.
ARG PACKAGES=""
RUN echo '{ "private": true }' > package.json \
  && npm install --ignore-scripts --no-audit --no-fund ./veridict.tgz pg-boss@12 $PACKAGES \
  && rm -rf veridict.tgz .npm && mkdir data policies
ENV NODE_ENV=production VERIDICT_DB=data/veridict.db VERIDICT_CACHE_DIR=data/models
VOLUME /home/node/data
EXPOSE 8080
HEALTHCHECK --start-period=5m CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node_modules/.bin/veridict"]
CMD ["serve", "--host", "0.0.0.0", "--policy", "default=policies/veridict.yaml"]
