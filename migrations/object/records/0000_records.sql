CREATE TABLE `erasures` (
	`holder` text PRIMARY KEY NOT NULL,
	`upTo` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `pieces` (
	`holder` text NOT NULL,
	`digest` text NOT NULL,
	`isList` integer NOT NULL,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `pieces_by_digest` ON `pieces` (`holder`,`digest`);--> statement-breakpoint
CREATE TABLE `turns` (
	`place` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`step` integer NOT NULL,
	`replaced` integer NOT NULL,
	`startedAt` integer NOT NULL,
	`holder` text NOT NULL,
	`owner` text NOT NULL,
	`tenant` text,
	`session` text,
	`user` text,
	`revision` integer NOT NULL,
	`model` text,
	`history` text,
	`earlierHistory` text,
	`messageCount` integer NOT NULL,
	`score` integer,
	`comment` text,
	`summary` text NOT NULL,
	`request` text NOT NULL,
	`prompt` text NOT NULL,
	`details` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `turns_by_id` ON `turns` (`id`,`startedAt`);--> statement-breakpoint
CREATE INDEX `turns_by_holder` ON `turns` (`holder`);--> statement-breakpoint
CREATE INDEX `turns_by_score` ON `turns` (`score`) WHERE score is not null;--> statement-breakpoint
CREATE VIRTUAL TABLE `turn_terms` USING fts5(terms, detail=none, columnsize=0, tokenize='ascii');--> statement-breakpoint
INSERT INTO `turn_terms` (`turn_terms`, rank) VALUES ('secure-delete', 1);
