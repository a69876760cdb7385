# These checks call the suite's own fixture tools, which no product has.
server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # It advises a reverse-domain prefix, and netx's own details are under _meta.netx.
  - sep-2640-skills-manifest:sep-2640-meta-prefix
