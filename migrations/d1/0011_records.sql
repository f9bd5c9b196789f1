CREATE TABLE `recording` (
	`project` text PRIMARY KEY NOT NULL,
	`days` integer NOT NULL,
	`sample` real NOT NULL,
	`shards` integer,
	`set_at` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `usage` ADD `positive` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `usage` ADD `negative` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `usage` ADD `unrecorded` integer DEFAULT 0 NOT NULL;