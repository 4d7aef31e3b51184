-- Events and rollups


-- Channels, evidence and alerts


-- Settings
CREATE TABLE `settings_versions` (
	`version` integer PRIMARY KEY NOT NULL,
	`at_ms` integer NOT NULL,
	`file` text NOT NULL,
	`settings` text NOT NULL
);
--> statement-breakpoint


-- Sign-in, policy and messages


-- The ledger


