-- The rows of `make bench-scale`, for @shops shops. What is popular grows with the data: one shop has a tenth of the
-- blogs, one author another tenth, one blog a like and a comment from every user, and ten sales all the orders.
SET foreign_key_checks = 0, unique_checks = 0, cte_max_recursion_depth = 1000000;
SET @users = @shops, @many = @shops * 10, @start = UTC_TIMESTAMP() - INTERVAL 30 DAY;

CREATE TEMPORARY TABLE numbers (n BIGINT PRIMARY KEY)
WITH RECURSIVE counting (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting WHERE n < @many) SELECT n FROM counting;

INSERT INTO users (id, phone, nick_name, created_at)
SELECT n, CONCAT('+86139', LPAD(n, 8, '0')), CONCAT('user ', n), @start FROM numbers WHERE n <= @users;

INSERT INTO sign_ins (user_id, day)
SELECT (n - 1) DIV 10 + 1, UTC_DATE() + INTERVAL 1 - n % 10 DAY FROM numbers WHERE n <= 1000;

-- Each of the first hundred users follows twenty.
INSERT IGNORE INTO follows (follower_id, followee_id, created_at)
SELECT (n - 1) DIV 20 + 1, IF(n % 20 < 5, n % 20 + 1, CRC32(n) % @users + 1), @start FROM numbers WHERE n <= LEAST(2000, @many);

-- Two types, spread over a square of about 7 km, so that even the small data fills its pages.
INSERT INTO shops (id, name, type_id, address, x, y, comments, score, created_at, updated_at)
SELECT n, CONCAT(ELT(n % 5 + 1, '面馆', '茶楼', '火锅', '烧烤', 'KTV'), n, '号'), n % 2 + 1, '一号路',
       120.115 + CRC32(CONCAT('x', n)) % 7001 / 1e5, 30.265 + CRC32(MD5(n)) % 7001 / 1e5,
       CRC32(n) % 5000, CRC32(n) % 51, @start, @start
FROM numbers WHERE n <= @shops;

INSERT INTO blogs (id, shop_id, user_id, title, content, liked, comments, created_at, updated_at)
SELECT n, IF(n % 10 = 0, 1, (n - 1) DIV 10 + 1), IF(n % 10 = 1, 1, (n - 1) DIV 10 + 1), CONCAT('Review ', n),
       REPEAT('好吃', 10), CASE WHEN n = 1 THEN @users WHEN n % 10 = 0 THEN 9 ELSE 0 END, IF(n = 1, @users, 0),
       @start + INTERVAL n SECOND, @start
FROM numbers;

-- User 4 also follows 500 authors with ten blogs each, who are the same at any size.
INSERT INTO users (id, nick_name, created_at) SELECT @users + n, CONCAT('author ', n), @start FROM numbers WHERE n <= 500;

INSERT INTO follows (follower_id, followee_id, created_at) SELECT 4, id, @start FROM users WHERE id > @users;

INSERT INTO blogs (id, shop_id, user_id, title, content, created_at, updated_at)
SELECT @many + (n - 1) * 500 + id - @users, 2, id, 'Review', '好吃', @start + INTERVAL CRC32(id * n) % 2000000 SECOND, @start
FROM users JOIN numbers ON n <= 10 WHERE id > @users;

INSERT INTO blog_likes (blog_id, user_id, created_at)
SELECT IF(n % 10 = 0, 1, (((n - 1) DIV 10 + n % 10) % @users + 1) * 10), (n - 1) DIV 10 + 1, @start + INTERVAL n SECOND
FROM numbers;

INSERT INTO blog_comments (id, blog_id, user_id, content, created_at)
SELECT n, 1, n, '同意', @start FROM numbers WHERE n <= @users;

INSERT INTO vouchers (id, shop_id, title, pay_value, actual_value, created_at)
SELECT n, n, '代金券', 100, 1000, @start FROM numbers WHERE n <= @shops;

-- Half of the vouchers are sales. Thirty of them are running, and one of those has an order from every user.
INSERT INTO sales (voucher_id, stock, taken, begins_at, ends_at, settled_at)
SELECT n, @users + 1, IF(n <= 10, @users, 0), @start, @start + INTERVAL IF(n BETWEEN 10 AND 39, 60, 1) DAY,
       IF(n BETWEEN 10 AND 39, NULL, @start + INTERVAL 1 DAY)
FROM numbers WHERE n <= @shops / 2;

INSERT INTO orders (id, user_id, voucher_id, in_sale, status, tallied_as, price, created_at)
SELECT n, (n - 1) DIV 10 + 1, n % 10 + 1, TRUE, 'paid', 'paid', 100, @start + INTERVAL n SECOND FROM numbers;

-- As the sweeper would have added them up.
INSERT INTO order_tallies (voucher_id, made_after, status, orders, checksum, offers, buyers)
SELECT n % 10 + 1 AS sale, n >> GREATEST(LENGTH(BIN(n)) - 6, 0) << GREATEST(LENGTH(BIN(n)) - 6, 0) AS rounded, 'paid',
       COUNT(*), SUM(n), 0, COUNT(*)
FROM numbers GROUP BY sale, rounded;

-- Everybody waits for sale 11, and the first users are the last in its line.
UPDATE sales SET stock = 0, pay_within_seconds = 600, has_line = TRUE, sold_by = 'line' WHERE voucher_id = 11;
INSERT INTO sale_lines (voucher_id, needs_phone, last_position, waiting) VALUES (11, FALSE, @users, @users);
INSERT INTO line_turns (voucher_id, position, user_id, joined_at) SELECT 11, n, @users + 1 - n, @start FROM numbers WHERE n <= @users;

INSERT INTO order_events (id, shop_id, order_id, status, changed_at) SELECT n, n % 10 + 1, n, 'paid', UTC_TIMESTAMP() FROM numbers;
REPLACE INTO feeds (shop_id, newest_cursor) SELECT n - 1, @many FROM numbers WHERE n <= 11;

-- It has been sent all the events of its shop.
INSERT INTO webhooks (id, shop_id, url, made_by, created_at, sent_cursor, paused_until, claimed_until)
VALUES (1, 1, 'http://127.0.0.1/', 2, @start, @many, @start, @start);
INSERT INTO webhook_deliveries (webhook_id, event_id, created_at, attempts, attempted_at, outcome, http_status)
SELECT 1, n, @start, 1, @start, 'delivered', 200 FROM numbers WHERE n % 10 = 0;

INSERT INTO payments (id, order_id, method, status, amount, paid_order_id, created_at, check_at)
SELECT n, n, 'balance', 'captured', 100, n, @start, @start FROM numbers;

-- Spread over the same 500 hours at any size, and summed as the sweeper would have.
INSERT INTO ledger (id, shop_id, payment_id, method, booked_at, paid, held, refunded, owed, commission, earned, disputed,
                    credited, is_summed)
SELECT n, n % 10 + 1, n, 'balance', @start + INTERVAL (n * 500 DIV @many) HOUR, 100, 100, 0, 0, 0, 0, 0, 0, TRUE FROM numbers;

INSERT INTO ledger_hours (shop_id, hour, method, paid, held, refunded, owed, commission, earned, disputed, credited)
SELECT shop_id, DATE_FORMAT(booked_at, '%Y-%m-%d %H:00:00') AS hour, 'balance', SUM(paid), SUM(held), 0, 0, 0, 0, 0, 0
FROM ledger GROUP BY shop_id, hour;

INSERT INTO acts (id, done_by, action, subject, subject_id, shop_id, created_at)
SELECT n, 2, 'redeem_order', 'order', n, n % 10 + 1, @start + INTERVAL n SECOND FROM numbers;

INSERT INTO reports (id, blog_id, user_id, reason, state, created_at)
SELECT n, n, n, '广告', 'first', @start FROM numbers WHERE n <= @users;

ANALYZE TABLE users, follows, shops, blogs, blog_likes, blog_comments, vouchers, sales, orders, payments, ledger,
              ledger_hours, acts, reports, order_tallies, line_turns, order_events, webhook_deliveries;
