ALTER TABLE `transcript` ADD `record` text;--> statement-breakpoint
ALTER TABLE `transcript` ADD `score` integer;