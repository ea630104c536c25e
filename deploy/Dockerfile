# From the repository's root: docker build -f deploy/Dockerfile -t framegauge .

FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# Packing builds the program and picks its files, so the image holds what the npm package does.
RUN npm pack --silent && tar -xzf framegauge-*.tgz \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund && mv node_modules package/ \
  && mkdir package/bin data && ln -s ../dist/cli/main.js package/bin/framegauge

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ffmpeg && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/package /app
# A new volume that is mounted here takes this owner.
COPY --from=build --chown=1000:1000 /src/data /data
ENV NODE_ENV=production PATH=/app/bin:$PATH
# By number, since Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
WORKDIR /data
EXPOSE 7400 7401 7402
ENTRYPOINT ["framegauge"]
CMD ["serve"]
