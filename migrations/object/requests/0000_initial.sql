CREATE TABLE `documents` (
	`name` text NOT NULL,
	`chunk` integer NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`name`, `chunk`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `requests` (
	`id` integer PRIMARY KEY NOT NULL,
	`root` text,
	`turn` text,
	`digest` text,
	`usage` text,
	`block` text,
	`report` text
);
