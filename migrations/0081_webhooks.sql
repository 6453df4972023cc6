CREATE TABLE webhooks (
  id            BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
  -- As in `feeds`, 0 is the whole site.
  shop_id       BIGINT UNSIGNED NOT NULL,
  url           TEXT NOT NULL,
  -- The person or key that was given the newest secret. Nothing is sent while they lack the role to make it.
  made_by       BIGINT UNSIGNED NOT NULL,
  created_at    DATETIME(3) NOT NULL,
  -- Each event up to this one has been sent at least once, or is older than the webhook.
  sent_cursor   BIGINT UNSIGNED NOT NULL,
  -- The earliest `due_at` of its deliveries.
  retry_at      DATETIME(3),
  -- Rounds in a row in which the receiver took nothing, and until when that holds back new events.
  failed_rounds INT UNSIGNED NOT NULL DEFAULT 0,
  paused_until  DATETIME(3) NOT NULL,
  -- Whether its last round was a long one.
  is_slow       BOOLEAN NOT NULL DEFAULT FALSE,
  -- A sender is at work on it, or has died.
  claimed_until DATETIME(3) NOT NULL,
  KEY of_shop (shop_id),
  FOREIGN KEY (made_by) REFERENCES users (id)
) CHARACTER SET utf8mb4;

CREATE TABLE webhook_secrets (
  webhook_id BIGINT UNSIGNED NOT NULL,
  -- As it is, since signing needs it.
  secret     VARCHAR(64) COLLATE utf8mb4_0900_as_cs NOT NULL,
  -- Absent for the newest.
  expires_at DATETIME(3),
  PRIMARY KEY (webhook_id, secret),
  FOREIGN KEY (webhook_id) REFERENCES webhooks (id) ON DELETE CASCADE
) CHARACTER SET utf8mb4;

-- An event that was sent to a webhook, with its last attempt. It is deleted with the event and not with the webhook,
-- which may have millions.
CREATE TABLE webhook_deliveries (
  id           BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
  webhook_id   BIGINT UNSIGNED NOT NULL,
  -- Absent for a test.
  event_id     BIGINT UNSIGNED,
  created_at   DATETIME(3) NOT NULL,
  attempts     INT UNSIGNED NOT NULL DEFAULT 0,
  attempted_at DATETIME(3),
  outcome      ENUM ('delivered', 'refused', 'timed_out', 'unreachable', 'not_allowed'),
  http_status  SMALLINT UNSIGNED,
  -- Absent if there will be no further attempt.
  due_at       DATETIME(3),
  is_delivered BOOLEAN AS (outcome <=> 'delivered') STORED,
  UNIQUE KEY one_delivery_per_event (event_id, webhook_id),
  KEY of_webhook (webhook_id, id),
  KEY undelivered (webhook_id, is_delivered, id),
  KEY due (webhook_id, due_at),
  FOREIGN KEY (event_id) REFERENCES order_events (id) ON DELETE CASCADE
) CHARACTER SET utf8mb4;
