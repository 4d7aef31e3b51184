CREATE TABLE `alerts` (
	`id` text PRIMARY KEY NOT NULL,
	`subject_type` text NOT NULL,
	`subject` text NOT NULL,
	`state` text DEFAULT 'new' NOT NULL,
	`severity` text NOT NULL,
	`summary` text NOT NULL,
	`domains` text NOT NULL,
	`signal_count` integer NOT NULL,
	`since_ms` integer NOT NULL,
	`first_signal_ms` integer NOT NULL,
	`last_signal_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `alerts_by_severity` ON `alerts` (`severity`,`last_signal_ms`,`state`,`signal_count`,`id`);--> statement-breakpoint
CREATE INDEX `alerts_naming_others` ON `alerts` (`id`) WHERE (subject_type != 'domain' OR instr(domains, ',') > 0);--> statement-breakpoint
CREATE TABLE `detected_days` (
	`day` integer PRIMARY KEY NOT NULL,
	`revision` integer NOT NULL,
	`settings` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `signals` (
	`alert_id` text NOT NULL,
	`day` integer DEFAULT 0 NOT NULL,
	`kind` text NOT NULL,
	`severity` text NOT NULL,
	`at_ms` integer NOT NULL,
	`since_ms` integer NOT NULL,
	`summary` text NOT NULL,
	`numbers` text NOT NULL,
	`domains` text NOT NULL,
	`evals` text NOT NULL,
	`resources` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `signals_by_alert` ON `signals` (`alert_id`);--> statement-breakpoint
CREATE INDEX `signals_by_time` ON `signals` (`at_ms`,`severity`,`kind`,`alert_id`);--> statement-breakpoint
CREATE INDEX `signals_by_day` ON `signals` (`day`);--> statement-breakpoint
CREATE TABLE `access_tokens` (
	`name` text PRIMARY KEY NOT NULL,
	`role` text NOT NULL,
	`secret_sha256` text NOT NULL,
	`created_ms` integer NOT NULL,
	`expires_ms` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `access_tokens_secret_sha256_unique` ON `access_tokens` (`secret_sha256`);--> statement-breakpoint
CREATE TABLE `browser_sessions` (
	`secret_sha256` text PRIMARY KEY NOT NULL,
	`token_name` text NOT NULL,
	`expires_ms` integer NOT NULL,
	FOREIGN KEY (`token_name`) REFERENCES `access_tokens`(`name`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `actors` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text,
	`run` text,
	`imported` integer DEFAULT 0 NOT NULL,
	`eval` text,
	`task` text,
	`model` text,
	`client_ip` text,
	`started_ms` integer,
	`ended_ms` integer,
	`transcript` text
);
--> statement-breakpoint
CREATE INDEX `actors_by_name` ON `actors` (`name`);--> statement-breakpoint
CREATE INDEX `actors_by_end` ON `actors` (`ended_ms`) WHERE imported;--> statement-breakpoint
CREATE TABLE `domains` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `domains_name_unique` ON `domains` (`name`);--> statement-breakpoint
CREATE TABLE `endpoints` (
	`id` integer PRIMARY KEY NOT NULL,
	`domain_id` integer NOT NULL,
	`host` text NOT NULL,
	`port` integer,
	`dest_ip` text,
	`origin` text
);
--> statement-breakpoint
CREATE INDEX `endpoints_by_host` ON `endpoints` (`domain_id`,`host`,`dest_ip`,`port`);--> statement-breakpoint
CREATE TABLE `event_rows` (
	`time_ms` integer NOT NULL,
	`fingerprint` integer NOT NULL,
	`endpoint_id` integer NOT NULL,
	`sender_id` integer NOT NULL,
	`outcome_id` integer NOT NULL,
	`duration_ms` integer,
	`source_line` integer NOT NULL,
	`bytes_sent` integer,
	`bytes_received` integer,
	`path` text,
	`resource` text,
	`relay_target` text,
	`connection` integer,
	`details` text,
	PRIMARY KEY(`time_ms`, `fingerprint`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `event_rows_by_connection` ON `event_rows` (`connection`) WHERE connection IS NOT NULL;--> statement-breakpoint
CREATE INDEX `event_rows_relayed` ON `event_rows` (`time_ms`) WHERE relay_target IS NOT NULL;--> statement-breakpoint
CREATE TABLE `kinds` (
	`id` integer PRIMARY KEY NOT NULL,
	`scope` integer NOT NULL,
	`decision` text NOT NULL,
	`access` text NOT NULL,
	`method` text,
	`source` text NOT NULL,
	`layer` text NOT NULL,
	`blind_spot` text,
	`run_evidence` text,
	`internal` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `outcomes` (
	`id` integer PRIMARY KEY NOT NULL,
	`kind_id` integer NOT NULL,
	`source_file` text NOT NULL,
	`access_reason` text NOT NULL,
	`status` integer
);
--> statement-breakpoint
CREATE INDEX `outcomes_by_file` ON `outcomes` (`source_file`,`kind_id`);--> statement-breakpoint
CREATE TABLE `senders` (
	`id` integer PRIMARY KEY NOT NULL,
	`actor_id` integer NOT NULL,
	`client` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `senders_by_actor` ON `senders` (`actor_id`,`client`);--> statement-breakpoint
CREATE TABLE `counters` (
	`name` text PRIMARY KEY NOT NULL,
	`value` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `files` (
	`id` integer PRIMARY KEY NOT NULL,
	`source` text NOT NULL,
	`path` text NOT NULL,
	`format` text NOT NULL,
	`records` integer NOT NULL,
	`stored` integer NOT NULL,
	`merged` integer NOT NULL,
	`skipped` integer NOT NULL,
	`duplicate` integer NOT NULL,
	`rejected` integer NOT NULL,
	`ingested_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `files_by_path` ON `files` (`path`,`source`,`format`);--> statement-breakpoint
CREATE TABLE `remarks` (
	`file_id` integer NOT NULL,
	`type` text NOT NULL,
	`reason` text NOT NULL,
	`day` integer NOT NULL,
	`segment_id` text NOT NULL,
	`count` integer NOT NULL,
	`line` integer,
	`text` text,
	`time_ms` integer,
	PRIMARY KEY(`file_id`, `type`, `reason`, `day`, `segment_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `remarks_by_type` ON `remarks` (`type`);--> statement-breakpoint
CREATE TABLE `segments` (
	`head` text NOT NULL,
	`end_byte` integer NOT NULL,
	`id` text NOT NULL,
	`file_id` integer NOT NULL,
	`start_byte` integer NOT NULL,
	`lines` integer NOT NULL,
	`provisional` text,
	`records` integer NOT NULL,
	`stored` integer NOT NULL,
	`merged` integer NOT NULL,
	`skipped` integer NOT NULL,
	`duplicate` integer NOT NULL,
	`rejected` integer NOT NULL,
	`ingested_ms` integer NOT NULL,
	PRIMARY KEY(`head`, `end_byte`, `id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `workers` (
	`id` text PRIMARY KEY NOT NULL,
	`paths` text NOT NULL,
	`state` text NOT NULL,
	`error` text,
	`started_ms` integer NOT NULL,
	`heartbeat_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `announcements` (
	`webhook` text NOT NULL,
	`alert_id` text NOT NULL,
	`severity` text NOT NULL,
	`kinds` text NOT NULL,
	`reopenings` integer NOT NULL,
	PRIMARY KEY(`webhook`, `alert_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `outbox` (
	`id` integer PRIMARY KEY NOT NULL,
	`message_id` text NOT NULL,
	`webhook` text NOT NULL,
	`reference` text NOT NULL,
	`body` text NOT NULL,
	`queued_ms` integer NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`next_attempt_ms` integer NOT NULL,
	`delivered_ms` integer,
	`last_error` text
);
--> statement-breakpoint
CREATE INDEX `outbox_by_reference` ON `outbox` (`reference`);--> statement-breakpoint
CREATE INDEX `outbox_by_delivery` ON `outbox` (`delivered_ms`,`webhook`);--> statement-breakpoint
CREATE TABLE `policy_versions` (
	`version` integer PRIMARY KEY NOT NULL,
	`at_ms` integer NOT NULL,
	`author` text NOT NULL,
	`note` text NOT NULL,
	`outline` text NOT NULL,
	`policy` text,
	`yaml` text
);
--> statement-breakpoint
CREATE TABLE `run_stops` (
	`id` integer PRIMARY KEY NOT NULL,
	`run` text NOT NULL,
	`action` text NOT NULL,
	`reason` text NOT NULL,
	`author` text NOT NULL,
	`at_ms` integer NOT NULL,
	`alert_id` text
);
--> statement-breakpoint
CREATE INDEX `run_stops_by_run` ON `run_stops` (`run`);--> statement-breakpoint
CREATE TABLE `write_decisions` (
	`id` integer PRIMARY KEY NOT NULL,
	`domain` text NOT NULL,
	`decision` text NOT NULL,
	`reason` text NOT NULL,
	`author` text NOT NULL,
	`at_ms` integer NOT NULL,
	`expires_ms` integer
);
--> statement-breakpoint
CREATE INDEX `write_decisions_by_domain` ON `write_decisions` (`domain`);--> statement-breakpoint
CREATE TABLE `properties` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `reviews` (
	`id` integer PRIMARY KEY NOT NULL,
	`week_start_ms` integer NOT NULL,
	`author` text NOT NULL,
	`signed_ms` integer NOT NULL,
	`note` text,
	`accepted_blind_spots` text NOT NULL,
	`stamp` text NOT NULL,
	`open_alerts` integer NOT NULL,
	`report` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `reviews_by_week` ON `reviews` (`week_start_ms`);--> statement-breakpoint
CREATE TABLE `actor_totals` (
	`day` integer NOT NULL,
	`actor_id` integer NOT NULL,
	`scope` integer NOT NULL,
	`events` integer NOT NULL,
	`sent_unknown` integer NOT NULL,
	`bytes_sent` integer,
	`bytes_received` integer,
	`first_ms` integer NOT NULL,
	`last_ms` integer NOT NULL,
	`denied` integer NOT NULL,
	`reads` integer NOT NULL,
	`writes` integer NOT NULL,
	`likely_writes` integer NOT NULL,
	`opaque` integer NOT NULL,
	`lookups` integer NOT NULL,
	`denied_writes` integer NOT NULL,
	`posts` integer NOT NULL,
	`puts` integer NOT NULL,
	`deletes` integer NOT NULL,
	`domains` integer NOT NULL,
	`repeats` integer NOT NULL,
	PRIMARY KEY(`day`, `actor_id`, `scope`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `actor_totals_by_actor` ON `actor_totals` (`actor_id`);--> statement-breakpoint
CREATE TABLE `days` (
	`day` integer PRIMARY KEY NOT NULL,
	`revision` integer NOT NULL,
	`events` integer NOT NULL,
	`unsettled` integer NOT NULL,
	`frozen` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `domain_totals` (
	`length` integer NOT NULL,
	`day` integer NOT NULL,
	`domain_id` integer NOT NULL,
	`scope` integer NOT NULL,
	`eval` text NOT NULL,
	`events` integer NOT NULL,
	`sent_unknown` integer NOT NULL,
	`bytes_sent` integer,
	`bytes_received` integer,
	`first_ms` integer NOT NULL,
	`last_ms` integer NOT NULL,
	`denied` integer NOT NULL,
	`reads` integer NOT NULL,
	`writes` integer NOT NULL,
	`likely_writes` integer NOT NULL,
	`opaque` integer NOT NULL,
	`lookups` integer NOT NULL,
	`denied_writes` integer NOT NULL,
	`posts` integer NOT NULL,
	`puts` integer NOT NULL,
	`deletes` integer NOT NULL,
	`runs` integer NOT NULL,
	`actors` integer NOT NULL,
	`tasks` integer NOT NULL,
	PRIMARY KEY(`length`, `day`, `domain_id`, `scope`, `eval`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `hours` (
	`hour` integer NOT NULL,
	`kind_id` integer NOT NULL,
	`eval` text NOT NULL,
	`events` integer NOT NULL,
	`sent_unknown` integer NOT NULL,
	`bytes_sent` integer,
	`bytes_received` integer,
	`first_ms` integer NOT NULL,
	`last_ms` integer NOT NULL,
	PRIMARY KEY(`hour`, `kind_id`, `eval`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `repeat_visits` (
	`day` integer NOT NULL,
	`domain_id` integer NOT NULL,
	`actor_id` integer NOT NULL,
	PRIMARY KEY(`day`, `domain_id`, `actor_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `stale_kinds` (
	`day` integer NOT NULL,
	`kind_id` integer NOT NULL,
	PRIMARY KEY(`day`, `kind_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `touched_periods` (
	`from_ms` integer NOT NULL,
	`to_ms` integer NOT NULL,
	`rescan` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `touches` (
	`day` integer NOT NULL,
	`domain_id` integer NOT NULL,
	`time_ms` integer NOT NULL,
	`fingerprint` integer NOT NULL,
	`resource_hash` integer NOT NULL,
	`actor_id` integer NOT NULL,
	`endpoint_id` integer NOT NULL,
	`kind_id` integer NOT NULL,
	`wrote` integer NOT NULL,
	PRIMARY KEY(`day`, `domain_id`, `time_ms`, `fingerprint`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `visit_blocks` (
	`id` integer PRIMARY KEY NOT NULL,
	`day` integer NOT NULL,
	`kind_id` integer NOT NULL,
	`eval` text NOT NULL,
	`party` integer NOT NULL,
	`length` integer NOT NULL,
	`first_domain_id` integer NOT NULL,
	`last_domain_id` integer NOT NULL,
	`domain_ids` blob NOT NULL,
	`events` blob NOT NULL,
	`actor_ids` blob NOT NULL,
	`endpoint_ids` blob NOT NULL,
	`sent_unknown` blob NOT NULL,
	`bytes_sent` blob NOT NULL,
	`bytes_received` blob NOT NULL,
	`first_ms` blob NOT NULL,
	`last_ms` blob NOT NULL
);
--> statement-breakpoint
CREATE INDEX `visit_blocks_by_day` ON `visit_blocks` (`day`,`kind_id`);--> statement-breakpoint
CREATE TABLE `visits` (
	`day` integer NOT NULL,
	`domain_id` integer NOT NULL,
	`sender_id` integer NOT NULL,
	`endpoint_id` integer NOT NULL,
	`kind_id` integer NOT NULL,
	`events` integer NOT NULL,
	`sent_unknown` integer NOT NULL,
	`bytes_sent` integer,
	`bytes_received` integer,
	`first_ms` integer NOT NULL,
	`last_ms` integer NOT NULL,
	PRIMARY KEY(`day`, `domain_id`, `sender_id`, `endpoint_id`, `kind_id`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `written_resources` (
	`resource_hash` integer PRIMARY KEY NOT NULL,
	`first_write_ms` integer NOT NULL,
	`first_writer_id` integer NOT NULL,
	`shared_ms` integer
);
--> statement-breakpoint
CREATE INDEX `written_resources_shared` ON `written_resources` (`resource_hash`,`first_write_ms`,`shared_ms`) WHERE shared_ms IS NOT NULL;--> statement-breakpoint
CREATE TABLE `suppressions` (
	`id` integer PRIMARY KEY NOT NULL,
	`alert_id` text NOT NULL,
	`batch` text NOT NULL,
	`kinds` text NOT NULL,
	`path` text,
	`eval` text,
	`reason` text NOT NULL,
	`author` text NOT NULL,
	`created_ms` integer NOT NULL,
	`expires_ms` integer NOT NULL,
	`lifted_ms` integer
);
--> statement-breakpoint
CREATE TABLE `triage_entries` (
	`id` integer PRIMARY KEY NOT NULL,
	`alert_id` text NOT NULL,
	`batch` text NOT NULL,
	`at_ms` integer NOT NULL,
	`author` text NOT NULL,
	`action` text NOT NULL,
	`from_state` text,
	`to_state` text,
	`note` text,
	`evidence` text
);
--> statement-breakpoint
CREATE INDEX `triage_entries_by_alert` ON `triage_entries` (`alert_id`);--> statement-breakpoint
CREATE INDEX `triage_entries_by_batch` ON `triage_entries` (`batch`);--> statement-breakpoint
CREATE VIEW `events` AS 
  SELECT strftime('%Y-%m-%dT%H:%M:%fZ', t.time_ms / 1000.0, 'unixepoch') AS time, t.time_ms, a.run, a.eval, a.task, s.client,
    d.name AS domain, p.host, p.port, p.dest_ip, k.method, p.origin || t.path AS url,
    nullif(coalesce(t.resource, iif(p.host GLOB 'www.*', substr(p.host, 5), p.host) || t.path), '') AS resource,
    k.access, o.access_reason, k.decision, o.status, t.bytes_sent, t.bytes_received, t.duration_ms,
    k.internal, k.scope = 2 AS seen_by_proxy, k.source, o.source_file, t.source_line
  FROM event_rows t
  JOIN endpoints p ON p.id = t.endpoint_id JOIN domains d ON d.id = p.domain_id
  JOIN senders s ON s.id = t.sender_id JOIN actors a ON a.id = s.actor_id
  JOIN outcomes o ON o.id = t.outcome_id JOIN kinds k ON k.id = o.kind_id;--> statement-breakpoint
CREATE VIEW `runs` AS 
  SELECT run, eval, task, model, client_ip, started_ms, ended_ms FROM actors WHERE run IS NOT NULL;--> statement-breakpoint
CREATE VIEW `destination_days` AS 
  SELECT date(t.day * 86400, 'unixepoch') AS day, d.name AS domain, nullif(t.eval, '') AS eval, t.events - t.denied AS requests,
    t.denied, t.writes, t.runs, t.tasks, t.bytes_sent, t.bytes_received
  FROM domain_totals t JOIN domains d ON d.id = t.domain_id WHERE t.length = 1 AND t.scope = 0;