-- Rows of the fabric carry the revision that last wrote them, and a removed row stays as gone, so that a
-- process brings its copy up to date by reading only what changed. A gone edge's id is used again.
CREATE TABLE fabric_nodes (
    id            ROW_ID,
    revision      BIGINT NOT NULL,
    gone          BOOLEAN NOT NULL,
    name          TEXT NOT NULL,
    hostname      TEXT NOT NULL,
    ip            TEXT NOT NULL,
    vendor        TEXT NOT NULL,
    platform      TEXT NOT NULL,
    area          TEXT NOT NULL,
    device_id     TEXT NOT NULL,
    nms_id        TEXT NOT NULL,
    level         BIGINT NOT NULL, -- in tenths; -1 for none
    level_source  TEXT NOT NULL,
    region_id     TEXT NOT NULL,
    region_source TEXT NOT NULL
);
CREATE INDEX fabric_nodes_revision ON fabric_nodes (revision, id);

CREATE TABLE fabric_edges (
    id       ROW_ID,
    revision BIGINT NOT NULL,
    a        BIGINT NOT NULL,
    a_port   TEXT NOT NULL,
    b        BIGINT NOT NULL,
    b_port   TEXT NOT NULL,
    evidence BIGINT NOT NULL, -- who vouches for it, a bit each; 0 is gone
    missing  BOOLEAN NOT NULL,
    since    BIGINT NOT NULL
);
CREATE INDEX fabric_edges_revision ON fabric_edges (revision, id);

-- When each device's neighbours or interfaces were last read.
CREATE TABLE fabric_readings (
    node_id BIGINT PRIMARY KEY,
    at      BIGINT NOT NULL
);
CREATE INDEX fabric_readings_at ON fabric_readings (at);

CREATE TABLE fabric_addresses (
    node_id BIGINT NOT NULL,
    port    TEXT NOT NULL,
    address TEXT NOT NULL,
    subnet  TEXT NOT NULL,
    down    BOOLEAN NOT NULL,
    PRIMARY KEY (node_id, port, address)
) WITHOUT ROWID;
CREATE INDEX fabric_addresses_subnet ON fabric_addresses (subnet);

CREATE TABLE map_folders (
    id           TEXT PRIMARY KEY,
    parent_id    TEXT REFERENCES map_folders (id) ON DELETE CASCADE,
    name         TEXT NOT NULL,
    sort_order   BIGINT NOT NULL,
    is_system    BOOLEAN NOT NULL,
    external_ref TEXT NOT NULL
);
CREATE INDEX map_folders_parent ON map_folders (parent_id);
INSERT INTO map_folders (id, parent_id, name, sort_order, is_system, external_ref) VALUES ('root', NULL, 'Network', 0, TRUE, '');

CREATE TABLE map_views (
    id        TEXT PRIMARY KEY,
    folder_id TEXT NOT NULL UNIQUE REFERENCES map_folders (id) ON DELETE CASCADE,
    name      TEXT NOT NULL,
    revision  BIGINT NOT NULL
);

CREATE TABLE map_placements (
    view_id TEXT NOT NULL REFERENCES map_views (id) ON DELETE CASCADE,
    node_id BIGINT NOT NULL,
    x       DOUBLE PRECISION NOT NULL,
    y       DOUBLE PRECISION NOT NULL,
    label   TEXT NOT NULL,
    locked  BOOLEAN NOT NULL,
    PRIMARY KEY (view_id, node_id)
) WITHOUT ROWID;
CREATE INDEX map_placements_node ON map_placements (node_id);

CREATE TABLE map_rules (
    name        TEXT PRIMARY KEY,
    scope       TEXT NOT NULL,
    pattern     TEXT NOT NULL,
    match_field TEXT NOT NULL,
    priority    BIGINT NOT NULL,
    enabled     BOOLEAN NOT NULL,
    payload     TEXT NOT NULL,
    remark      TEXT NOT NULL
);

CREATE TABLE map_jobs (
    id      TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    view_id TEXT NOT NULL,
    action  TEXT NOT NULL,
    percent BIGINT NOT NULL,
    cancel  BOOLEAN NOT NULL,
    beat_at BIGINT NOT NULL
);
