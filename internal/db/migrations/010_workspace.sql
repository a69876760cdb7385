CREATE TABLE workspaces (
    owner     BIGINT PRIMARY KEY REFERENCES users (id),
    time_zone TEXT NOT NULL,
    -- Each user has counters of their own, so that a gap says nothing of another's work.
    items     BIGINT NOT NULL,
    changes   BIGINT NOT NULL
);

CREATE TABLE workspace_items (
    owner        BIGINT NOT NULL,
    seq          BIGINT NOT NULL,
    id           TEXT NOT NULL,
    kind         TEXT NOT NULL,
    version      BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    deleted_at   BIGINT NOT NULL,
    deleted_with BIGINT NOT NULL,
    -- A dated item has a lane, in which it sorts by moment. An event lasts from since to moment.
    lane         TEXT NOT NULL,
    moment       BIGINT NOT NULL,
    since        BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (owner, seq)
);
CREATE INDEX workspace_items_lane ON workspace_items (lane, owner, moment, seq);
CREATE INDEX workspace_items_deleted ON workspace_items (deleted_at) WHERE deleted_at > 0;

-- The items that have a word or a property, as Roaring bitmaps of their seq, 65,536 to a block.
CREATE TABLE workspace_terms (
    owner   BIGINT NOT NULL,
    term    TEXT NOT NULL,
    block   BIGINT NOT NULL,
    members BYTES NOT NULL,
    PRIMARY KEY (owner, term, block)
);

CREATE TABLE workspace_activity (
    owner      BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    seq        BIGINT NOT NULL,
    action     TEXT NOT NULL,
    item_id    TEXT NOT NULL,
    title      TEXT NOT NULL,
    fields     TEXT NOT NULL,
    PRIMARY KEY (owner, changed_at, seq)
) WITHOUT ROWID;
CREATE INDEX workspace_activity_item ON workspace_activity (item_id, owner, changed_at, seq);
CREATE INDEX workspace_activity_action ON workspace_activity (action, owner, changed_at, seq);

CREATE TABLE workspace_publications (
    id           TEXT PRIMARY KEY,
    owner        BIGINT NOT NULL REFERENCES users (id),
    item_id      TEXT NOT NULL UNIQUE,
    item_version BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    content      TEXT NOT NULL
);

-- A link to an alarm follows it into the history.
CREATE INDEX alarm_history_linked ON alarm_history (alarm_key);
