-- One row per identity. A cleared one stays, so that a late raise is known to be late.
CREATE TABLE alarms (
    id              ROW_ID,
    alarm_key       TEXT NOT NULL UNIQUE,
    node            TEXT NOT NULL,
    source          TEXT NOT NULL,
    kind            TEXT NOT NULL,
    severity        BIGINT NOT NULL,
    port            TEXT NOT NULL,
    port_key        TEXT NOT NULL,
    peer            TEXT NOT NULL,
    object          TEXT NOT NULL,
    event_type      TEXT NOT NULL,
    cause           TEXT NOT NULL,
    code            TEXT NOT NULL,
    raised_at       BIGINT NOT NULL,
    cleared_at      BIGINT NOT NULL,
    first_seen_at   BIGINT NOT NULL,
    last_seen_at    BIGINT NOT NULL,
    repeats         BIGINT NOT NULL,
    flapping_until  BIGINT NOT NULL DEFAULT 0,
    acked_at        BIGINT NOT NULL DEFAULT 0,
    acked_by        TEXT NOT NULL DEFAULT '',
    ack_note        TEXT NOT NULL DEFAULT '',
    root_cause      TEXT NOT NULL DEFAULT '',
    notification_id TEXT NOT NULL DEFAULT '',
    class           BIGINT NOT NULL,
    as_of           BIGINT NOT NULL,
    stamp           BIGINT NOT NULL DEFAULT 0,
    raised_before   BIGINT NOT NULL DEFAULT 0,
    held_until      BIGINT NOT NULL DEFAULT 0,
    peer_aliases    TEXT NOT NULL DEFAULT '',
    folded          TEXT NOT NULL DEFAULT '',
    raw_json        TEXT NOT NULL
);
CREATE INDEX alarms_current ON alarms (node, severity, kind, cleared_at) WHERE cleared_at = 0;
-- These three spell "current" in ways of their own, so that SQLite uses them only for a query that asks to.
CREATE INDEX alarms_newest ON alarms (raised_at) WHERE cleared_at < 1;
CREATE INDEX alarms_seen ON alarms (last_seen_at, alarm_key DESC) WHERE cleared_at <= 0;
CREATE INDEX alarms_gravest ON alarms (severity, raised_at) WHERE cleared_at < 1;
CREATE INDEX alarms_flapping ON alarms (flapping_until) WHERE flapping_until > 0;

-- How many current alarms have each node, kind and so on. It changes in the same transaction as they do.
CREATE TABLE alarm_counts (
    facet    TEXT NOT NULL,
    value    TEXT NOT NULL,
    severity BIGINT NOT NULL,
    n        BIGINT NOT NULL,
    PRIMARY KEY (facet, value, severity)
) WITHOUT ROWID;

CREATE TABLE alarm_history (
    id             ROW_ID,
    alarm_key      TEXT NOT NULL,
    node           TEXT NOT NULL,
    source         TEXT NOT NULL,
    kind           TEXT NOT NULL,
    severity       BIGINT NOT NULL,
    port           TEXT NOT NULL,
    port_key       TEXT NOT NULL,
    peer           TEXT NOT NULL,
    object         TEXT NOT NULL,
    event_type     TEXT NOT NULL,
    cause          TEXT NOT NULL,
    code           TEXT NOT NULL,
    raised_at      BIGINT NOT NULL,
    cleared_at     BIGINT NOT NULL,
    first_seen_at  BIGINT NOT NULL,
    last_seen_at   BIGINT NOT NULL,
    repeats        BIGINT NOT NULL,
    flapping_until BIGINT NOT NULL,
    acked_at       BIGINT NOT NULL,
    acked_by       TEXT NOT NULL,
    ack_note       TEXT NOT NULL,
    folded         TEXT NOT NULL,
    cleared_by     TEXT NOT NULL
);
CREATE INDEX alarm_history_node ON alarm_history (node, cleared_at);
CREATE INDEX alarm_history_cleared ON alarm_history (cleared_at);

CREATE TABLE alarm_events (
    id         ROW_ID,
    node       TEXT NOT NULL,
    at         BIGINT NOT NULL,
    source     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    severity   BIGINT NOT NULL,
    port       TEXT NOT NULL,
    port_key   TEXT NOT NULL,
    peer       TEXT NOT NULL,
    event_type TEXT NOT NULL,
    cause      TEXT NOT NULL
);
CREATE INDEX alarm_events_node ON alarm_events (node, at);
CREATE INDEX alarm_events_at ON alarm_events (at);

-- A node is a device as some source names it. Only this table changes when an inventory does.
CREATE TABLE alarm_nodes (
    node      TEXT PRIMARY KEY,
    reported  TEXT NOT NULL,
    ne_id     TEXT NOT NULL,
    device_id TEXT NOT NULL,
    host_name TEXT NOT NULL,
    label     TEXT NOT NULL,
    ne_label  TEXT NOT NULL,
    search    TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX alarm_nodes_device ON alarm_nodes (device_id);
CREATE INDEX alarm_nodes_ne ON alarm_nodes (ne_id);

CREATE TABLE nms_nes (
    ne_id             TEXT PRIMARY KEY,
    ne_name           TEXT NOT NULL,
    user_label        TEXT NOT NULL,
    ip_address        TEXT NOT NULL,
    ipv6_address      TEXT NOT NULL,
    ne_type           TEXT NOT NULL,
    device_level      TEXT NOT NULL,
    host_name         TEXT NOT NULL,
    location          TEXT NOT NULL,
    hardware_version  TEXT NOT NULL,
    loopback          TEXT NOT NULL,
    consistent_state  TEXT NOT NULL,
    interface_version TEXT NOT NULL,
    mac               TEXT NOT NULL,
    admin_status      TEXT NOT NULL,
    address_type      TEXT NOT NULL,
    connection_status TEXT NOT NULL,
    maintain_status   TEXT NOT NULL,
    net_mask          TEXT NOT NULL,
    create_time       TEXT NOT NULL,
    creator           TEXT NOT NULL,
    vendor            TEXT NOT NULL,
    source_type       TEXT NOT NULL,
    first_seen_at     BIGINT NOT NULL,
    last_seen_at      BIGINT NOT NULL,
    device_id         TEXT NOT NULL,
    raw_json          TEXT NOT NULL
);

CREATE TABLE alarm_feeds (
    name         TEXT PRIMARY KEY,
    failure      TEXT NOT NULL DEFAULT '{}',
    beat_at      BIGINT NOT NULL DEFAULT 0,
    heard_at     BIGINT NOT NULL DEFAULT 0,
    silent_after BIGINT NOT NULL DEFAULT 0,
    received     BIGINT NOT NULL DEFAULT 0,
    ignored      BIGINT NOT NULL DEFAULT 0,
    dropped      BIGINT NOT NULL DEFAULT 0,
    dropped_at   BIGINT NOT NULL DEFAULT 0,
    unknown      BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE alarm_senders (
    feed     TEXT NOT NULL,
    address  TEXT NOT NULL,
    messages BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    PRIMARY KEY (feed, address)
);
